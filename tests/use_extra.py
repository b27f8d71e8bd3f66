"""Use one extra's feature, and print "works". It is run with only that extra installed."""

import sys

from flask import Flask, render_template_string, request
from pydantic import create_model

from flask_webmcp import WebMCP, expose_endpoint, tool
from flask_webmcp.testing import ToolClient

extra, url = sys.argv[1:]
app = Flask("app", instance_path=sys.prefix)
app.config["WEBMCP_DECLARATIVE_FORMS"] = extra == "declarative"
if extra == "redis":
    app.config["WEBMCP_STORE_URL"] = url
if extra == "model":
    app.config.update(WEBMCP_MODEL="test-model", WEBMCP_MODEL_URL=url)
WebMCP(app)
PAGE = """{{ webmcp_script() }}<main>works</main>
<form method=post {{ webmcp_form("form", "Send.", autosubmit=True) }}><input name=a value=works>"""


@app.route("/", methods=["GET", "POST"])
def page():
    return list(request.form.values()) or render_template_string(PAGE)


tools = ToolClient(app.test_client())

if extra == "declarative":
    print(*tools.call("form")["data"])
elif extra == "":
    expose_endpoint(app, "page", name="read", effect="read_only", description="Read.", text="main")
    form = create_model("Form", a=str)
    expose_endpoint(app, "page", effect="write", description="Edit.", form=form, edit=True)
    print(*{tools.call("read")["data"], *tools.call("page")["data"]})
else:
    tool(app, effect="write", name="save", description="Save.")(lambda: "works")
    answer = tools.ask("Save.").calls[0].envelope if extra == "model" else tools.call("save")
    print(answer["data"])
