"""Forms that the page's own scripts submit or change."""

import pytest
from playwright.sync_api import expect

from flask_webmcp.testing import ToolClient

NAME = "<input name=name><button>Send</button>"
SIZES = "<select name=size {}><option>s<option>m</select>"
LATER = "event.preventDefault(); setTimeout(() => {}, 300)"
GIFT = """
<input type=checkbox name=gift onchange="this.form.note.disabled = !this.checked">
<label>Card <input name=note disabled required></label><button>Send</button>
"""
ADA = {"name": ["Ada"]}


def let_scripts_finish(page):
    """Wait out the pages' 300 ms timers, and then any request that one of them began."""
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 400))")
    page.evaluate("fetch('/login')")


@pytest.mark.parametrize(
    "handler",
    [
        LATER.format("this.submit()"),
        LATER.format("HTMLFormElement.prototype.submit.call(this)"),
        "if (!this.passed) {" + LATER.format("{ this.passed = true; this.requestSubmit() }") + "}",
        "event.preventDefault(); this.submit()",
        "this.submit()",
    ],
    ids=["later", "by the prototype", "requestSubmit", "at once", "without preventDefault"],
)
def test_a_handler_that_submits_the_form_itself(app, show, agent, page, handler):
    show(NAME, f'toolautosubmit onsubmit="{handler}"')
    assert agent.call("order", {"name": "Ada"}) == {
        "status": "ok",
        "input": {"name": "Ada"},
        "data": ADA,
    }
    let_scripts_finish(page)
    assert app.received == [ADA]


def test_a_captcha_after_the_person_submits(app, show, agent, page):
    show(NAME, f'onsubmit="{LATER.format("this.submit()")}"')
    started = agent.start("order", {"name": "Ada"})
    page.click("form[data-webmcp-filled] button")
    assert (agent.finish(started)["data"], app.received) == (ADA, [ADA])


def test_a_second_call_waits_until_the_page_has_sent_the_first(app, show, page):
    show(NAME, f'toolautosubmit onsubmit="{LATER.format("this.submit()")}"')
    page.evaluate("Promise.all(['A', 'B'].map((name) => flaskWebMCP.call('order', {name})))")
    assert app.received == [{"name": ["A"]}, {"name": ["B"]}]


@pytest.mark.parametrize("kind", ["native"])
def test_a_script_that_submits_after_the_agent_is_answered(app, show, agent, page):
    show(NAME, 'toolautosubmit onsubmit="event.preventDefault()"')
    answer = agent.call("order", {"name": "Ada"})
    assert (answer["status"], "not seen to send" in answer["error"]) == ("unknown_outcome", True)
    with page.expect_response("**/order"):
        page.evaluate("document.forms[0].submit()")
    assert app.received == [ADA]


@pytest.mark.parametrize("package", ["htmx2", "htmx.org"])
def test_htmx_with_a_delay(app, show, agent, page, package):
    script = f'<script src="/npm/{package}/dist/htmx.js"></script>'
    show(NAME, 'toolautosubmit hx-post=/order hx-trigger="submit delay:300ms"', script)
    with page.expect_response("**/order"):
        assert agent.call("order", {"name": "Ada"})["status"] == "submitted"
    assert app.received == [ADA]


@pytest.mark.parametrize("kind", ["native"])
def test_turbo_sends_its_form_once(app, show, agent, page):
    show(NAME, head='<script src="/npm/@hotwired/turbo/dist/turbo.es2017-umd.js"></script>')
    with page.expect_response("**/order"):
        assert agent.call("order", {"name": "Ada"})["status"] == "submitted"
    let_scripts_finish(page)
    assert app.received == [ADA]


SUBMITS_ON_CHANGE = pytest.mark.parametrize(
    "script",
    [
        "this.form.submit()",
        "this.form.requestSubmit()",
        "setTimeout(() => this.form.submit(), 300)",
    ],
)


@SUBMITS_ON_CHANGE
def test_a_field_that_submits_on_change(app, show, agent, page, script):
    show(SIZES.format(f'onchange="{script}"') + "<input name=name type=email>")
    assert agent.call("order", {"size": "m", "name": "Ada"})["status"] == "invalid_input"
    let_scripts_finish(page)
    assert agent.call("order", {"size": "m", "name": "a@b.example"})["status"] == "ok"
    let_scripts_finish(page)
    assert app.received == [{"size": ["m"], "name": ["a@b.example"]}]

    with page.expect_response("**/order"):
        page.press("select", "ArrowUp")
    assert app.received[1]["size"] == ["s"]


@SUBMITS_ON_CHANGE
def test_such_a_field_does_not_submit_for_the_person(app, show, agent, page, script):
    show(SIZES.format(f'onchange="{script}"') + NAME, "")
    started = agent.start("order", {"size": "m"})
    page.wait_for_selector("form[data-webmcp-filled]")
    let_scripts_finish(page)
    assert app.received == []
    page.click("button")
    assert (agent.finish(started)["status"], len(app.received)) == ("ok", 1)


def test_a_checkbox_that_enables_another_field(app, show, agent):
    show(GIFT)
    assert agent.call("order", {"gift": True})["fields"] == {
        "note": "Give a value: it is required."
    }
    assert agent.call("order", {"note": "Hi", "gift": True})["status"] == "ok"
    agent._until(lambda tools: tools["order"]["inputSchema"]["required"] == ["note"])
    note = agent.tools()["order"]["inputSchema"]["properties"]["note"]
    assert note == {"type": "string", "description": "Card"}

    # Without the checkbox the note would not be sent, so it is refused.
    assert list(agent.call("order", {"note": "Hi"})["fields"]) == ["note"]
    assert agent.call("order", {})["input"] == {"gift": False}
    assert app.received == [{"gift": ["on"], "note": ["Hi"]}, {}]


def test_a_waiting_call_outlasts_a_change_to_its_form(app, show, agent, page):
    show(GIFT, "")
    started = agent.start("order", {})
    page.check("form[data-webmcp-filled] [name=gift]")
    page.fill("[name=note]", "Mine")
    page.click("button")
    assert agent.finish(started)["input"] == {"gift": True, "note": "Mine"}
    assert len(app.received) == 1


def test_a_select_whose_options_depend_on_another(app, show, agent):
    refill = "this.form.city.replaceChildren(new Option('Paris'), new Option('Lyon'))"
    show(f"""<select name=city><option>Rome</select>
        <select name=country onchange="{refill}"><option>it<option>fr</select>""")
    assert agent.call("order", {"city": "Lyon", "country": "fr"})["status"] == "ok"
    assert app.received == [{"city": ["Lyon"], "country": ["fr"]}]
    cities = ["Paris", "Lyon"]
    agent._until(
        lambda tools: tools["order"]["inputSchema"]["properties"]["city"]["enum"] == cities
    )


def test_a_script_may_reformat_a_value_but_not_drop_it(app, show, agent):
    show("""<input name=code oninput="value = value.toUpperCase().replace(/[^A-Z]/g, '')">""")
    assert agent.call("order", {"code": "ab"})["input"] == {"code": "AB"}
    assert "removed" in agent.call("order", {"code": "12"})["fields"]["code"]
    assert app.received == [{"code": ["AB"]}]


@pytest.mark.parametrize("attributes", ["toolautosubmit", ""])
def test_a_field_may_have_any_name(app, show, agent, page, errors, attributes):
    page.goto("about:blank")
    names = page.evaluate("""() => {
        const names = new Set(["constructor", "__proto__", "toString", "toJSON", "then", "_page"]);
        for (const name in document.createElement("form")) names.add(name);
        return [...names];
    }""")
    assert {"matches", "elements", "submit", "getAttribute", "parentNode"} < set(names)
    # Playwright's own scripts cannot find a button in such a form, so the person presses Enter.
    show("".join(f"<input name={name}>" for name in names) + "<button>Send</button>", attributes)
    started = agent.start("order", dict.fromkeys(names, "a"))
    if not attributes:
        page.wait_for_function(
            "document.querySelector('form[data-webmcp-filled] button:focus') !== null"
        )
        page.keyboard.press("Enter")
    assert agent.finish(started)["status"] == "ok"
    assert (app.received, errors) == ([{name: ["a"] for name in names}], [])


@pytest.mark.parametrize(
    "change",
    [
        "form.outerHTML = form.outerHTML",
        "form.setAttribute('tooldescription', 'Order.')",
    ],
    ids=["swapped", "morphed"],
)
def test_a_form_that_is_rendered_again_stays_ours(show, agent, page, change):
    show("<input type=range name=level max=10>")
    page.locator("form").evaluate(f"(form) => {{ {change} }}")
    page.locator("form").evaluate("(form) => form.append(document.createElement('textarea'))")
    let_scripts_finish(page)
    assert agent.call("order", {"level": 50})["status"] == "invalid_input"


def test_a_script_may_withdraw_the_tool(show, agent, page):
    show(NAME)
    agent.wait_for("order")
    page.locator("form").evaluate("(form) => form.removeAttribute('toolname')")
    agent.wait_for()
    expect(page.locator("form")).to_be_visible()


def test_respond_with_without_prevent_default_answers_with_what_the_site_did(app, show, agent):
    show(NAME, "toolautosubmit onsubmit=\"event.respondWith('mine')\"")
    assert (agent.call("order", {"name": "Ada"})["data"], app.received) == (ADA, [ADA])


def test_a_form_that_nobody_can_submit(app, show, agent, page):
    show("<input name=name><button type=button>Help</button>", "")
    answer = agent.call("order", {"name": "Ada"})
    assert (answer["status"], page.input_value("input")) == ("failed", "")
    assert answer == ToolClient(app.test_client()).call("order", page="/order", confirm=True)


def test_a_button_that_the_person_has_yet_to_enable(app, show, agent, page):
    show("<input type=checkbox onclick='go.disabled = false'><button id=go disabled></button>", "")
    started = agent.start("order")
    page.check("form[data-webmcp-filled] input")
    page.click("button")
    assert agent.finish(started)["status"] == "ok"


REFUSES = """this.word.setCustomValidity(this.word.value === 'no' ? 'Not that word.' : '');
    if (!this.reportValidity()) event.preventDefault()"""


@pytest.mark.parametrize("kind", ["native"])
@pytest.mark.parametrize(
    ("handler", "status"),
    [
        (REFUSES, "invalid_input"),
        ("if (new FormData(this).get('word') === 'no') event.preventDefault()", "unknown_outcome"),
        ("fetch('/login'); return false", "unknown_outcome"),
        ("this.reset(); this.checkValidity(); return false", "unknown_outcome"),
    ],
    ids=["by the browser's check", "by its own", "beside another request", "emptied"],
)
def test_the_pages_own_validation_stops_the_form(app, show, agent, handler, status):
    show("<input name=word required>", f'toolautosubmit novalidate onsubmit="{handler}"')
    answer = agent.call("order", {"word": "no"})
    assert (answer["status"], app.received) == (status, [])
    assert answer.get("fields") == ({"word": "Not that word."} if handler == REFUSES else None)


@pytest.mark.parametrize("kind", ["native"])
def test_a_person_whom_the_page_has_stopped_can_mend_the_form(app, show, agent, page):
    show("<input name=word><button>Send</button>", f'novalidate onsubmit="{REFUSES}"')
    started = agent.start("order", {"word": "no"})
    page.click("form[data-webmcp-filled] button")
    page.wait_for_selector("form[data-webmcp-filled]")
    page.fill("input", "yes")
    page.click("button")
    assert agent.finish(started)["data"] == {"word": ["yes"]}


FAILS = "fetch('/search?q=boom')"


@pytest.mark.parametrize(
    ("requests", "status", "words"),
    [
        ("fetch('/order', {method: 'POST', body: JSON.stringify(1)})", "submitted", "took the"),
        (
            "fetch('/search?' + new URLSearchParams(new FormData(this)))",
            "unknown_outcome",
            "HTTP 200 from /search",
        ),
        (f"{FAILS}.then(() => fetch('/search'))", "unknown_outcome", "HTTP 500 from /search"),
        (
            f"{FAILS}.then((reply) => reply.text()).then(() => fetch('/order'))",
            "unknown_outcome",
            "HTTP 500 from /search",
        ),
    ],
    ids=["to the action", "perhaps a check", "a 500 and a list", "a 500 and the page"],
)
def test_a_script_that_sends_the_form_by_itself(show, agent, requests, status, words):
    show(NAME, f'toolautosubmit onsubmit="event.preventDefault(); {requests}"')
    answer = agent.call("order", {"name": "Ada"})
    assert (answer["status"], words in str(answer)) == (status, True)


@pytest.mark.parametrize(("code", "status"), [(422, "invalid_input"), (500, "unknown_outcome")])
def test_a_script_whose_request_to_the_action_fails(app, show, agent, code, status):
    app.get("/refuse")(lambda: ("", code))
    show(NAME, 'toolautosubmit action=/refuse onsubmit="fetch(action); return false"')
    answer = agent.call("order", {"name": "Ada"})
    assert answer["status"] == status
    assert f"sent the form, and got HTTP {code}" in answer["error"]


def test_a_reset_that_the_page_prevents_leaves_the_call_waiting(show, agent, page):
    show(NAME, 'onreset="return false"')
    started = agent.start("order", {"name": "Ada"})
    page.locator("form[data-webmcp-filled]").evaluate("(form) => form.reset()")
    page.click("button")
    assert agent.finish(started)["data"] == ADA


@pytest.mark.parametrize(
    ("button", "status", "received"),
    [
        ("onclick=\"form.copy.value = 'b'\"", "ok", [{"name": ["Ada"], "copy": ["b"]}]),
        ('onclick="return false"', "unknown_outcome", []),
        ("disabled", "forbidden", []),
        ("disabled id=later", "ok", [{"name": ["Ada"], "copy": [""]}]),
    ],
    ids=["copies a value", "stops it", "disabled", "enabled later"],
)
@pytest.mark.parametrize("kind", ["native"])
def test_autosubmit_presses_the_button(app, show, agent, button, status, received):
    enable = "setTimeout(() => window.later?.removeAttribute('disabled'), 200)"
    show(f'<input name=name oninput="{enable}"><input type=hidden name=copy><button {button}>')
    assert (agent.call("order", {"name": "Ada"})["status"], app.received) == (status, received)


@pytest.mark.parametrize("attributes", ["toolautosubmit", ""])
@pytest.mark.parametrize("package", ["htmx2", "htmx.org"])
@pytest.mark.parametrize("kind", ["native"])
def test_a_button_that_htmx_sends(app, show, agent, page, package, attributes):
    script = f'<script src="/npm/{package}/dist/htmx.js"></script>'
    show(
        "<input name=name><button hx-post=/order>Send</button>", f"action=/no {attributes}", script
    )
    started = agent.start("order", {"name": "Ada"})
    if not attributes:
        page.click("form[data-webmcp-filled] button")
    assert (agent.finish(started)["status"], app.received) == ("submitted", [ADA])


@pytest.mark.parametrize(
    ("then", "status"),
    [("this.submit()", "ok"), ("this.word.setCustomValidity('Taken.')", "invalid_input")],
)
@pytest.mark.parametrize("kind", ["native"])
def test_a_script_that_asks_the_server_first(app, show, agent, then, status):
    check = "fetch('/login?' + new URLSearchParams(new FormData(this)))"
    handler = f"event.preventDefault(); {check}.then(() => setTimeout(() => {then}, 100))"
    show("<input name=word>", f'toolautosubmit onsubmit="{handler}"')
    assert agent.call("order", {"word": "a"})["status"] == status
    assert len(app.received) == (status == "ok")


@pytest.mark.parametrize("delay", [None, 200], ids=["at once", "after a request"])
@pytest.mark.parametrize("kind", ["native"])
def test_a_dependent_select_is_waited_for_and_put_back(app, show, agent, page, delay):
    cities = "(value === 'fr' ? ['Paris', 'Lyon'] : ['Berlin', 'Bonn'])"
    refill = f"form.city.replaceChildren(...{cities}.map((name) => new Option(name)))"
    refill = f"setTimeout(() => {refill}, {delay})" if delay else refill
    show(f"""<select name=city><option>Berlin<option>Bonn</select>
        <select name=country onchange="{refill}"><option>de<option>fr</select>""")
    page.select_option("[name=city]", "Bonn")
    refused = agent.call("order", {"country": "fr", "city": "Rome"})
    assert refused["fields"] == {"city": "Give one of: 'Paris', 'Lyon'."}
    assert [page.input_value(f"[name={name}]") for name in ("country", "city")] == ["de", "Bonn"]
    assert agent.call("order", {"country": "fr", "city": "Lyon"})["status"] == "ok"
    assert app.received == [{"city": ["Lyon"], "country": ["fr"]}]


SAVE_OR_DELETE = """<input name=name oninput="setTimeout(() => save.disabled = value < 'B', 200)">
    <button id=save name=act value=save disabled>Save</button>
    <button name=act value=delete>Delete it</button>"""


@pytest.mark.parametrize("kind", ["native"])
def test_the_next_button_is_no_substitute_for_a_disabled_one(app, show, agent):
    show(SAVE_OR_DELETE)
    assert (agent.call("order", {"name": "Ada"})["status"], app.received) == ("forbidden", [])
    saved = agent.call("order", {"name": "Bo"})
    assert saved["data"] == {"name": ["Bo"], "act": ["save"]}
    assert ToolClient(app.test_client()).call("order", {"name": "Bo"}, page="/order") == saved


@pytest.mark.parametrize(
    ("button", "message"),
    [("Save", None), ("Delete it", 'Of the form\'s buttons, the person pressed "Delete it".')],
)
@pytest.mark.parametrize("kind", ["native"])
def test_the_answer_names_another_button_that_the_person_chose(show, agent, page, button, message):
    show(SAVE_OR_DELETE, "")
    started = agent.start("order", {"name": "Bo"})
    expect(page.locator("form[data-webmcp-filled] [value=delete]")).not_to_be_focused()
    page.get_by_text(button).click()
    assert agent.finish(started).get("message") == message


def with_late_cities(loading=""):
    """Two selects. The cities come 200 ms after the country changes, and each list has Other."""
    cities = "[value === 'fr' ? 'Paris' : 'Berlin', 'Other']"
    refill = f"form.city.replaceChildren(...{cities}.map((name) => new Option(name)))"
    return f"""<select name=city><option>Berlin<option>Other</select><button>Send</button>
        <select name=country onchange="{loading}; setTimeout(() => {refill}, 200)">
        <option>de<option>fr</select>"""


@pytest.mark.parametrize(
    "loading", ["", "setTimeout(() => form.city.replaceChildren(new Option('Wait')), 50)"]
)
@pytest.mark.parametrize("kind", ["native"])
def test_options_that_load_while_the_form_waits_keep_the_choice(app, show, agent, page, loading):
    show(with_late_cities(loading), "")
    started = agent.start("order", {"country": "fr", "city": "Other"})
    page.wait_for_selector("form[data-webmcp-filled] option:text('Paris')", state="attached")
    page.click("button")
    assert agent.finish(started)["data"] == {"country": ["fr"], "city": ["Other"]}


@pytest.mark.parametrize("kind", ["native"])
def test_options_that_load_while_the_form_waits_may_lack_the_choice(show, agent):
    show(with_late_cities(), "")
    answer = agent.call("order", {"country": "fr", "city": "Berlin"})
    assert answer["fields"] == {"city": "Give one of: 'Paris', 'Other'."}


@pytest.mark.parametrize("kind", ["native"])
def test_options_that_follow_the_persons_edit_stand(show, agent, page):
    show(with_late_cities(), "")
    started = agent.start("order", {"country": "de", "city": "Other"})
    page.select_option("form[data-webmcp-filled] [name=country]", "fr")
    page.wait_for_selector("option:text('Paris')", state="attached")
    page.click("button")
    assert agent.finish(started)["data"] == {"country": ["fr"], "city": ["Paris"]}


@pytest.mark.parametrize(
    ("city", "status", "sent"),
    [(None, "ok", ["Paris"]), ("Other", "ok", ["Other"]), ("Berlin", "invalid_input", [])],
    ids=["omitted", "in both lists", "in the old list"],
)
@pytest.mark.parametrize("kind", ["native"])
def test_autosubmit_does_not_send_the_old_options(app, show, agent, city, status, sent):
    show(with_late_cities())
    assert agent.call("order", {"country": "fr", "city": city})["status"] == status
    assert app.received == [{"country": ["fr"], "city": [name]} for name in sent]
