"""Blueprint tools through Chromium's own WebMCP."""

import re

import pytest
from flask import abort, redirect, request, session
from flask_login import login_required
from flask_talisman import Talisman
from flask_wtf import CSRFProtect

from flask_webmcp import Fragment, Result, Unavailable, expose, tool
from flask_webmcp._page.assets import SOURCES
from tests.chromium import serving
from tests.servers import nginx
from tests.support import add_login, add_page, add_templates, html

BODY = '<p data-webmcp-watch="other search"><input id=q></p><input id=unrelated><div id=out></div>'
TEXT = '</script><img src=x onerror="window.ran = 1"> مرحبا 你好 \u2028 {{ 1 }}'


@pytest.fixture
def site(app, serve, gate):
    """A search for "slow" waits until ``gate`` is set."""
    add_templates(app, out="<b>{{ q }}</b>")
    add_page(app, "/search", BODY)

    @tool(app, effect="read_only", title=TEXT, description=TEXT)
    def search(q: str, url: str | None = None, navigate: str | None = None) -> Result[str]:
        if q == "slow":
            gate.wait(15)
        return Result(q, show=[Fragment("#out", "out.html", q=q)], url=url, navigate=navigate)

    return serve(app)


def test_the_page_follows_before_the_answer_and_text_stays_text(site, page, agent, errors):
    page.goto(f"{site}/search")
    answer = agent.call("search", {"q": TEXT, "url": "/search?q=1"})
    input = {"q": TEXT, "url": "/search?q=1", "navigate": None}
    assert answer == {"status": "ok", "input": input, "data": TEXT}
    assert (page.text_content("#out b"), page.url) == (TEXT, f"{site}/search?q=1")
    assert agent.tools()["search"]["title"] == TEXT
    assert (page.evaluate("window.ran"), errors) == (None, [])


def test_navigate_leaves_after_even_a_slow_answer(site, page, agent):
    page.goto(f"{site}/search")
    page.evaluate("""document.addEventListener("webmcp:result", ({detail}) =>
        detail.respondWith(new Promise((done) => setTimeout(done, 400, detail.input.q + "!"))))""")
    assert agent.call("search", {"q": "a", "navigate": "/"})["data"] == "a!"
    page.wait_for_url(f"{site}/")


def test_navigate_waits_for_other_calls(app, site, page, agent, gate):
    tool(app, effect="write", name="slow", description="Wait.")(lambda: gate.wait(15))
    page.goto(f"{site}/search")
    slow = agent.start("slow")
    agent.call("search", {"q": "a", "navigate": "/"})
    page.wait_for_timeout(1600)
    gate.set()
    assert agent.finish(slow)["status"] == "ok"
    page.wait_for_url(f"{site}/")


@pytest.mark.parametrize("target", ["//127.0.0.1:1/", "javascript:window.ran=1"])
def test_urls_are_same_origin_only(site, page, agent, errors, target):
    page.goto(f"{site}/search")
    agent.call("search", {"q": "a", "url": target, "navigate": target})
    page.wait_for_timeout(1600)
    assert (page.url, page.evaluate("window.ran"), len(errors)) == (f"{site}/search", None, 2)


def test_events(site, page, agent):
    page.add_init_script("""window.seen = [];
        for (const type of ["ready", "call", "result"]) {
            document.addEventListener(`webmcp:${type}`, (e) => seen.push([type, e.detail.name]));
        }""")
    page.goto(f"{site}/search")
    agent.call("search", {"q": "a"})
    assert page.evaluate("seen") == [["ready", None], ["call", "search"], ["result", "search"]]


def test_an_overtaken_result_is_stale(site, page, agent, gate):
    page.goto(f"{site}/search")
    slow = agent.start("search", {"q": "slow", "url": "/search?slow"})
    assert "stale" not in agent.call("search", {"q": "quick"})
    gate.set()
    assert agent.finish(slow)["stale"] is True
    assert (page.inner_text("#out"), page.url) == ("quick", f"{site}/search")


@pytest.mark.parametrize(("edited", "shown"), [("#q", ""), ("#unrelated", "slow")])
def test_an_edited_over_result_is_stale(site, page, agent, gate, edited, shown):
    page.goto(f"{site}/search")
    with page.expect_request("**/tools/search"):
        slow = agent.start("search", {"q": "slow"})
    page.fill(edited, "mine")
    gate.set()
    assert agent.finish(slow).get("stale", False) is not bool(shown)
    assert page.inner_text("#out") == shown


def test_the_agents_abort_stops_a_reads_request(site, page, agent):
    page.goto(f"{site}/search")
    with page.expect_request("**/tools/search"):
        slow = agent.start("search", {"q": "slow"})
    with page.expect_event("requestfailed") as failed:
        agent.abort(slow)
    assert failed.value.failure == "net::ERR_ABORTED"


def test_a_dead_server(app, page, agent):
    for effect in ("read_only", "write"):
        tool(app, effect=effect, name=effect, description="Do it.")(lambda: 1)
    with serving(app) as url:
        page.goto(url)
        agent.wait_for("read_only", "write")
    answers = [agent.call(name) for name in ("read_only", "write")]
    assert [(answer["status"], answer["retryable"]) for answer in answers] == [
        ("unavailable", True),
        ("unknown_outcome", False),
    ]


@pytest.mark.parametrize(
    ("code", "status"),
    [(200, "failed"), (403, "forbidden"), (429, "rate_limited"), (502, "unavailable")],
)
def test_a_proxys_reply(site, page, agent, code, status):
    page.goto(f"{site}/search")
    page.route("**/tools/search", lambda route: route.fulfill(status=code, json={"status": "ok"}))
    assert agent.call("search", {"q": "a"})["status"] == status


def test_refusals_arrive_as_their_status(app, serve, page, agent):
    add_login(app)
    app.before_request(lambda: redirect("/") if request.path.endswith("moved") else None)
    tool(app, effect="write", name="moved", description="Do it.")(lambda: 1)
    tool(app, effect="write", name="mine", description="Do.", decorators=[login_required])(
        lambda: 1
    )
    tool(app, effect="write", name="taken", description="Do it.")(lambda: abort(409, "Taken."))
    page.goto(serve(app) + "/?tab=2")
    assert agent.call("mine")["login_url"] == "/login?next=%2F%3Ftab%3D2"
    assert agent.call("taken")["error"] == "Taken."
    assert agent.call("moved")["status"] == "failed"


def test_csrf_is_fetched_when_needed_and_renewed_once(app, serve, page, agent):
    CSRFProtect(app)
    saved = []
    tool(app, effect="write", name="save", description="Save.")(lambda: saved.append(1))
    app.add_url_rule("/expire", "expire", lambda: (session.clear(), "")[1])
    app.after_request(lambda r: (r.headers.set("Referrer-Policy", "no-referrer"), r)[1])
    page.goto(site := serve(app))
    assert page.context.cookies() == []
    assert agent.call("save")["status"] == "ok"
    page.request.get(f"{site}/expire")
    assert agent.call("save")["status"] == "ok"

    app.config["WTF_CSRF_TIME_LIMIT"] = -1
    posts = []
    page.on("request", lambda request: posts.append(request.method))
    assert agent.call("save")["status"] == "forbidden"
    assert (posts, saved) == (["POST", "POST"], [1, 1])


def test_a_nonce_policy_with_trusted_types(app, site, page, agent, errors):
    policy = {
        "default-src": "'none'",
        "script-src": "",
        "connect-src": "'self'",
        "img-src": "data:",
        "require-trusted-types-for": "'script'",
        "trusted-types": "flask-webmcp",
    }
    Talisman(
        app,
        force_https=False,
        permissions_policy={},
        content_security_policy=policy,
        content_security_policy_nonce_in=["script-src"],
    )
    tool(app, effect="consequential", name="pay", description="Pay.")(lambda: "paid")
    page.goto(f"{site}/search")
    agent.call("search", {"q": "a"})
    assert agent.confirm("pay")["data"] == "paid"
    assert (page.inner_text("#out"), errors) == ("a", [])


def test_loading_twice_and_client_js(app, site, page, agent, errors):
    client = '<script src="/_webmcp/client.js"></script>'
    add_page(app, "/twice", BODY + "{{ webmcp_script() }}" + client)
    add_page(app, "/plain", BODY, client)
    for path in ("/twice", "/plain"):
        page.goto(site + path)
        assert agent.call("search", {"q": path})["data"] == page.inner_text("#out") == path
    assert errors == []


def test_one_failed_registration_is_reported_and_the_rest_go_on(app, site, page, agent, errors):
    tool(app, effect="read_only", name="other", description="Other.")(lambda: 1)
    page.add_init_script(
        "document.modelContext.registerTool({name: 'search', description: 'x', execute() {}})"
    )
    page.goto(site)
    assert agent.call("other")["data"] == 1
    (error,) = errors
    assert "could not register search" in error


def test_a_refused_registration_is_tried_again(site, page, agent):
    page.add_init_script("""window.control = new AbortController();
        document.modelContext.registerTool(
            {name: "search", description: "x", execute() {}}, control)""")
    with page.expect_console_message(lambda message: "could not register" in message.text):
        page.goto(f"{site}/search")
    page.evaluate("control.abort(), flaskWebMCP.refresh()")
    assert agent.call("search", {"q": "a"})["data"] == "a"


def test_a_module_that_did_not_load_is_tried_again(app, site, page, agent):
    tool(app, effect="consequential", name="pay", description="Pay.")(lambda: "paid")
    page.goto(site)
    page.route("**/confirm.js", lambda route: route.abort(), times=1)
    assert agent.call("pay")["status"] == "unavailable"
    assert agent.confirm("pay")["data"] == "paid"


def test_no_name_in_the_page_breaks_the_runtime(app, site, page, agent, errors):
    """An image's name hides a member of ``document``, and a field's name one of its form."""
    of_document = "head body cookie baseURI querySelector querySelectorAll createElement"
    of_document += " addEventListener dispatchEvent adoptedStyleSheets"
    images = "".join(f'<img alt="" name={name}>' for name in of_document.split())
    of_form = "matches closest contains elements getAttribute innerHTML dataset text"
    fields = "".join(f"<input name={name}>" for name in of_form.split())
    form = f"<form id=out toolname=plain data-webmcp-confirm-label=Yes>{fields}</form>"
    add_page(app, "/named", f"{images}<p id=htmx></p>{form}")
    tool(app, effect="consequential", name="pay", description="Pay.")(lambda: "paid")
    page.goto(f"{site}/named")

    # Playwright's own locators rely on the hidden members.
    call = agent.start("pay")
    page.wait_for_function("document.activeElement.value === 'decline'")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert agent.finish(call)["data"] == "paid"
    agent.call("search", {"q": "a", "url": "/named?a"})
    assert (page.evaluate("out.textContent"), errors) == ("a", [])


def test_joining_hides_no_global_from_a_module(plain_page):
    """The core's modules share one scope once they are joined."""
    declaration = r"^(?:const|let|class|function|async function) (\w+)"
    names = re.findall(declaration, SOURCES["runtime.js"].decode(), re.MULTILINE)
    assert "track" in names
    assert plain_page.evaluate("names => names.filter((name) => name in window)", names) == []


def test_a_failure_may_move_the_page(app, site, page, agent):
    @tool(app, effect="read_only")
    def broken() -> None:
        """Fail."""
        raise Unavailable("Down.", show=[Fragment("#out", "out.html", q="down")], url="/search?x")

    page.goto(f"{site}/search")
    assert agent.call("broken")["status"] == "unavailable"
    assert (page.inner_text("#out"), page.url) == ("down", f"{site}/search?x")


def test_a_proxys_cache_keeps_pages_and_calls_apart(app, serve, page, agent, tmp_path):
    queries = []

    @app.get("/news")
    @expose(effect="read_only", text="body", description="Read the news.")
    def news():
        queries.append(request.query_string)
        return html("Edition {{ number }}", number=len(queries))

    zone = "proxy_cache_path cache keys_zone=pages:1m;"
    cache = "proxy_cache pages; proxy_cache_valid 1m; proxy_ignore_headers Cache-Control Vary;"
    with nginx(tmp_path, serve(app), location=cache, http=zone) as url:
        page.goto(f"{url}/news")
        assert [agent.call("news")["data"] for _ in range(2)] == ["Edition 2", "Edition 3"]
        with page.expect_response("**/news?*") as manifest:
            page.evaluate("flaskWebMCP.refresh()")
        assert manifest.value.json()["page"] == "/news"
        assert "Edition 1" in page.request.get(f"{url}/news").text()
    assert queries == [b""] * 3


def test_without_webmcp_the_script_is_inert_but_callable(site, plain_page):
    requests = []
    plain_page.on("request", lambda request: requests.append(request.url.rpartition("/")[2]))
    plain_page.goto(f"{site}/search")
    assert requests == ["search", "runtime.js"]
    assert plain_page.evaluate("flaskWebMCP.tools().map(({name}) => name)") == ["search"]
    assert plain_page.evaluate("flaskWebMCP.call('search', {q: 'a'})")["data"] == "a"
    assert plain_page.evaluate("flaskWebMCP.call('nope')")["status"] == "not_found"


def test_a_stand_in_for_navigator_model_context(app, site, plain_page):
    """Chrome 146 as its draft describes it: synchronous, with unregisterTool and no signals."""
    offered = [True]
    tool(app, effect="read_only", name="brief", description="Go.", when=lambda: offered)(lambda: 1)
    plain_page.add_init_script("""window.known = new Map();
        navigator.modelContext = {
            registerTool(tool) {
                if (known.has(tool.name)) throw new DOMException("Duplicate");
                known.set(tool.name, tool);
            },
            unregisterTool: (name) => known.delete(name),
        };""")
    plain_page.goto(f"{site}/search")
    call = "known.get('search').execute({q: 'a'}, {requestUserInteraction() {}})"
    assert plain_page.evaluate(call)["data"] == "a"
    offered.clear()
    plain_page.evaluate("flaskWebMCP.refresh()")
    assert plain_page.evaluate("[...known.keys()]") == ["search"]
