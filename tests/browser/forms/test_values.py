"""One table of values, run through both the browser and ``ToolClient``."""

import pytest

from flask_webmcp.testing import ToolClient

REQUIRED = "Give a value: it is required."
DATE = "Give a date as YYYY-MM-DD."
SLIDER = "Give a number from 0 to 10, in steps of 1."
COLOR = "Give a colour as #rrggbb."
CHOICES = "Give one of: 'a', 'b'."
OPTIONS = "<option>a<option>b<option disabled>c</select>"

# Each row is a field's markup and its cases. A case is the agent's value, and then either the list
# that is posted or the message that refuses it. A value of None omits the field.
TABLE = [
    (
        "<input type=number name={} min=0 max=10>",
        [
            *[(value, ["2"]) for value in (2, 2.0, "2", " 2 ", "\uff12", "\u0662")],
            *[(value, "Give a number.") for value in ("two", "1,5", "+1", "5.", "1e999", True)],
            *[(value, "Give text or a number.") for value in ([1], {"a": 1})],
            (1.5, "Give a value in steps of 1 from 0."),
            (11, "Give at most 10."),
            (-1, "Give at least 0."),
            ("1e1", ["1e1"]),
            ("", [""]),
        ],
    ),
    (
        "<input type=number name={} step=0.1>",
        [(0.3, ["0.3"]), (0.1 + 0.2, [str(0.1 + 0.2)]), (0.35, "Give a value in steps of 0.1.")],
    ),
    (
        "<input type=number name={} step=2 value=1>",
        [(3, ["3"]), (4, "Give a value in steps of 2 from 1."), (None, ["1"])],
    ),
    ("<input type=number name={} step=any value=junk>", [(0.123, ["0.123"]), (None, [""])]),
    (
        "<input type=range name={} max=10>",
        [
            *[(value, "Give a number.") for value in ("high", "")],
            *[(value, SLIDER) for value in (50, -1, 2.5)],
            (10, ["10"]),
            ("3.0", ["3"]),
            (None, ["5"]),
        ],
    ),
    ("<input type=range name={} max=1 step=any>", [(0.25, ["0.25"]), (None, ["0.5"])]),
    ("<input type=range name={} min=1 max=4>", [(4, ["4"]), (None, ["3"])]),
    (
        "<input type=color name={}>",
        [
            *[(value, COLOR) for value in ("banana", "red", "#fff", "#gggggg", "")],
            ("#FF8800", ["#ff8800"]),
            (None, ["#000000"]),
        ],
    ),
    (
        "<input type=date name={}>",
        [
            *[(value, DATE) for value in ("2030-02-31", "2100-02-29", "0000-01-01", "2030-4-1")],
            *[(value, [value]) for value in ("2028-02-29", "20277-01-01", "")],
            ("\u0662\u0660\u0663\u0660-04-12", ["2030-04-12"]),
        ],
    ),
    (
        "<input type=date name={} min=2030-04-01 max=2030-05-01 step=7>",
        [
            ("2030-04-08", ["2030-04-08"]),
            ("2030-04-09", "Give a value in steps of 7 days from 2030-04-01."),
            ("2030-03-25", "Give at least 2030-04-01."),
            ("10000-01-01", "Give at most 2030-05-01."),
        ],
    ),
    (
        "<input type=time name={} min=22:00 max=06:00>",
        [
            *[(value, [value]) for value in ("23:30", "01:00:00")],
            *[(value, "Give a time as HH:MM.") for value in ("24:00", "1:00", "23:60")],
            ("12:00", "Give at least 22:00."),
            ("23:30:15", "Give a value in steps of 60 seconds from 22:00."),
        ],
    ),
    (
        "<input type=datetime-local name={}>",
        [
            ("2030-04-12 14:30:00", ["2030-04-12T14:30"]),
            ("2030-04-12T14:30Z", "Give a date and time as YYYY-MM-DDTHH:MM."),
            ("2030-04-12T14:30:10", "Give a value in steps of 60 seconds."),
        ],
    ),
    (
        "<input type=month name={}>",
        [("2030-12", ["2030-12"]), ("2030-13", "Give a month as YYYY-MM.")],
    ),
    (
        "<input type=week name={}>",
        [("2026-W53", ["2026-W53"]), ("2030-W53", "Give a week as YYYY-Www.")],
    ),
    (
        "<input type=email name={}>",
        [
            (" a@b.example ", ["a@b.example"]),
            *[(value, "Give an email address.") for value in ("a", "a@b..c", "a@-b", "a@b,c@d")],
        ],
    ),
    ("<input type=email name={} multiple>", [("a@b, c@d", ["a@b,c@d"])]),
    (
        "<input type=url name={}>",
        [
            *[(value, [value]) for value in ("https://example.com/a b", "mailto:a@b")],
            *[(value, "Give a full URL.") for value in ("example.com", "http://")],
        ],
    ),
    (
        "<input name={} minlength=2 maxlength=3>",
        [
            *[(value, [value]) for value in ("", " a ", "你好")],
            (12, ["12"]),
            ("a", "Give at least 2 characters."),
            ("😀😀", "Give at most 3 characters."),
            ("a\nb", "Give one line of text."),
        ],
    ),
    (
        "<input name={} pattern=[A-Z]+>",
        [("AB", ["AB"]), ("ABc", "Give text that matches [A-Z]+.")],
    ),
    (
        "<textarea name={} maxlength=3></textarea>",
        [("a\r\nb", ["a\r\nb"]), ("a\nb", ["a\r\nb"]), ("abcd", "Give at most 3 characters.")],
    ),
    (
        "<input type=checkbox name={} checked>",
        [(" True", ["on"]), (False, []), (0, []), (None, ["on"]), ("maybe", "Give true or false.")],
    ),
    (
        "<input type=checkbox name={0} value=a checked><input type=checkbox name={0} value=b>",
        [
            *[(value, ["a", "b"]) for value in (["b", "a", "b"], '["a", "b"]')],
            ([], []),
            ("a", "Give a list."),
            (["c"], CHOICES),
            ([None], "Give text or a number."),
        ],
    ),
    (
        "<input type=radio name={0} value=a><input type=radio name={0} value=b>",
        [("b", ["b"]), (None, []), ("A", ["a"]), ("c", CHOICES)],
    ),
    ("<select name={}>" + OPTIONS, [("b", ["b"]), (None, ["a"]), ("c", CHOICES)]),
    ("<select name={} multiple>" + OPTIONS, [(["b", "a"], ["a", "b"]), (None, [])]),
]


@pytest.fixture
def both(app, agent):
    """Make a call in the browser and with ``ToolClient``, and give the one answer that both get."""
    tools = ToolClient(app.test_client())

    def both(input):
        answer = agent.call("order", input)
        assert answer == tools.call("order", input, page="/order", confirm=True), input
        return answer

    return both


def test_each_value_is_posted_as_given_or_refused(app, show, both):
    show("".join(markup.format(f"field{row}") for row, (markup, _) in enumerate(TABLE)))
    for row, (markup, cases) in enumerate(TABLE):
        name = f"field{row}"
        for value, expected in cases:
            app.received.clear()
            answer = both({name: value})
            if isinstance(expected, str):
                assert (answer.get("fields"), app.received) == ({name: expected}, []), markup
            else:
                assert [sent.get(name, []) for sent in app.received] == [expected] * 2, markup


def test_every_fault_is_named_at_once(show, both):
    show("""<input name=a required><input type=checkbox name=b required><input type=color name=c>
        <select name=d required><option value="">Choose<option>x</select>
        <input name=e type=file required>
        <input type=radio name=f required value=1><input type=radio name=f value=2>""")
    assert both({"c": "banana", "zz": 1})["fields"] == {
        **dict.fromkeys("abdf", REQUIRED),
        "c": COLOR,
        "e": "Ask the person to choose a file: it is required.",
        "zz": "There is no such parameter. The parameters are a, b, c, d, f.",
    }


@pytest.mark.parametrize(("form", "button"), [("novalidate", ""), ("", "formnovalidate")])
def test_novalidate_leaves_the_constraints_to_the_server(show, both, form, button):
    controls = f"<input name=a required><input type=range name=b max=10><button {button}></button>"
    show(controls, f"toolautosubmit {form}")
    assert both({})["data"] == {"a": [""], "b": ["5"]}
    assert both({"b": 50})["fields"] == {"b": SLIDER}


@pytest.mark.parametrize("attributes", ["", "novalidate"])
def test_without_autosubmit_the_agent_is_told_at_once(app, show, both, agent, page, attributes):
    controls = """<input name=a required><input type=number name=b max=5>
        <input type=password name=c required><button>Send</button>"""
    show(controls, attributes)
    assert both({"b": 9})["fields"] == {"a": REQUIRED, "b": "Give at most 5."}
    assert page.input_value("[name=b]") == ""

    started = agent.start("order", {"a": "x"})
    page.fill("form[data-webmcp-filled] [name=c]", "the person's own")
    page.click("button")
    assert (agent.finish(started)["status"], len(app.received)) == ("ok", 1)
