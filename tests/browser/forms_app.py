"""An app with annotated forms. ``app.received`` lists what its views were sent."""

from flask import Flask, flash, redirect, request
from flask_login import login_required
from flask_wtf import CSRFProtect, FlaskForm
from wtforms import BooleanField, StringField, ValidationError
from wtforms.validators import DataRequired, Length

from flask_webmcp import WebMCP, set_result
from tests.support import add_login, add_node_modules, html

SEARCH = """
<form action="/search" {{ webmcp_form("search", "Search.", autosubmit=True) }}>
  <input name=q required maxlength=10 value="{{ request.args.q }}" {{ webmcp_param("Words") }}>
  <input name=tag value="{{ request.args.tag }}">
  <select name=size>
    {% for size in "sml" %}<option {{ "disabled" if size == "l" }}
      {{ "selected" if request.args.size == size }}>{{ size }}</option>{% endfor %}
  </select>
  <input type=checkbox name=exact {{ "checked" if request.args.exact }}>
  <button>Search</button>
</form>
<p id=found>{{ request.args.q }}</p>
"""
NOTE = """
<p id=flashes>{{ get_flashed_messages() | join(" ") }}</p>
<form method=post {{ webmcp_form("note", "Leave a note.", autosubmit=auto, form=form) }} {{ more }}>
  {{ form.csrf_token }} {{ form.text() }} {{ form.author() }} {{ form.urgent() }}
  <p id=errors>{{ form.text.errors | join(" ") }}</p>
  <button name=go value=yes>Send</button>
</form>
"""
ORDER = """
<form method=post toolname=order tooldescription="Order." {{ attributes | safe }}>
  {{ controls | safe }}
</form>
"""


class Note(FlaskForm):
    text = StringField("Text", [DataRequired(), Length(max=20)])
    author = StringField("Author")
    urgent = BooleanField("Urgent")

    def validate_text(self, field):
        if field.data == "spam":
            raise ValidationError("No spam.")


def create_app(instance_path):
    app = Flask(__name__, instance_path=str(instance_path))
    app.config.update(SECRET_KEY="for tests", WEBMCP_DECLARATIVE_FORMS=True)
    csrf = CSRFProtect(app)
    WebMCP(app)
    add_login(app)
    add_node_modules(app)
    received = app.received = []

    @app.get("/search")
    def search():
        if "q" in request.args:
            received.append(request.args.to_dict())
            if request.args["q"] == "boom":
                raise OSError("The disk is full.")
            set_result([request.args["q"]])
        return html(SEARCH)

    @app.route("/<any(auto, manual, private, htmx):kind>", methods=["GET", "POST"])
    def note(kind):
        form = Note()
        if request.method == "POST" and kind == "private":
            return login_required(lambda: "Noted.")()
        if form.validate_on_submit():
            received.append({k: v for k, v in request.form.items() if k != "csrf_token"})
            return reply_to(form.text.data, kind)
        head = "{{ webmcp_script() }}"
        if kind == "htmx":
            head += '<script src="/npm/htmx2/dist/htmx.js"></script>'
        more = "hx-post=/htmx hx-target=#flashes" if kind == "htmx" else ""
        return html(NOTE, head, form=form, auto=kind != "manual", more=more)

    @app.route("/order", methods=["GET", "POST"])
    @csrf.exempt
    def order():
        """Show the form that a test has put in ``app.order``, and answer with what it sends."""
        if request.method == "GET":
            return html(
                ORDER, "{{ webmcp_script() }}{{ head | safe }}", **{"head": "", **app.order}
            )
        received.append(request.form.to_dict(flat=False))
        set_result(received[-1])
        return "", 204

    def reply_to(text, kind):
        if text == "boom":
            raise OSError("The disk is full.")
        if kind == "htmx":
            return "Swapped."
        if text == "receipt":
            set_result({"number": 7})
            return html("<h1>Receipt</h1><script>window.ran = true</script>")
        if text == "quiet":
            return "", 204
        flash("Noted.")
        return redirect(f"/{kind}?done")

    return app
