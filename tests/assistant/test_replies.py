"""Reading a reply's text: its Markdown, its direction, and whether it spells a call out."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flask_webmcp._assistant.rendering import render
from flask_webmcp._assistant.written_calls import WrittenCalls
from tests.assistant.support import plain

TAGS = {"p", "strong", "em", "s", "a", "br", "hr", "code", "pre", "blockquote", "ul", "ol", "li"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
PIECES = [*"*_`>#|-\n![]()<& a1.", "<b>", "](http://a.example)", "```", "~~", "|-|\n", "    "]
WRITTEN = WrittenCalls(
    [
        {"name": "search_flights", "parameters": {"properties": {"origin": {}, "date": {}}}},
        {"name": "search", "parameters": {"properties": {"q": {}}}},
        {"name": "list_bookings", "parameters": {}},
    ]
)


def elements_in(parts):
    for part in parts:
        if isinstance(part, dict):
            yield part
            yield from elements_in(part["children"])


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_only_plain_elements(text):
    assert {each["tag"] for each in elements_in(render(text, "")["content"])} <= TAGS


def test_markup_stays_text_and_an_image_gives_its_description():
    rendered = render("<script>a</script> ![A cat](//a.example/c.png) [b](javascript:c)", "")
    assert plain(rendered) == "<script>a</script> A cat [b](javascript:c)"
    assert "a.example" not in json.dumps(rendered)


@pytest.mark.parametrize(
    "text", ["*" * 4000 + "a" + "*" * 4000, ">" * 400 + " a", "- " * 300 + "a"], ids=len
)
def test_deep_nesting_loses_no_words(text):
    assert "a" in plain(json.loads(json.dumps(render(text, ""))))


@pytest.mark.parametrize(
    ("reply", "question", "direction"),
    [
        ("- Marigold Air MG682: صباحًا\n- Tern Lines TN9: مساءً", "أريد رحلة", "rtl"),
        ("الرحلات:\n- Marigold Air MG682\n- Tern Lines TN9", "DXB CAI", "rtl"),
        ("Booked for محمد علي", "Book it for محمد علي, please", "ltr"),
        ("I speak only English.", "مرحبا", "ltr"),
    ],
)
def test_a_reply_has_one_direction(reply, question, direction):
    assert render(reply, question)["direction"] == direction


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "search_flights", "arguments": {"origin": "Oslo"}}',
        '```json\n{\n  "name": "other",\n  "parameters": {}\n}\n```',
        '<tool_call>\n{"name": "list_b',
        "[TOOL_CALLS]list_bookings[ARGS]{}",
        "<function=search><parameter=q>tea",
        'I will look. search_flights(origin="Oslo")',
        "`list_bookings()`",
        'search("tea")',
        '{"tool": "list_bookings"}',
        '{"origin": "Oslo", "date": "2030-01-02"}',
        "Calling **search_flights** with:\n- **origin**: Oslo",
        "我来调用search_flights(origin='北京')",
    ],
)
def test_a_written_call_is_found_and_none_of_it_is_in_any_draft(text):
    assert WRITTEN.are_in(text)
    for length in range(len(text) + 1):
        assert WRITTEN.safe_part(text[:length]) in "I will look.Calling **我来调用["


@pytest.mark.parametrize(
    "text",
    [
        "I can search (by city or by date) for you.",
        "Your search found two flights. Origin: Oslo, date: 2 January.",
        'The "search" box takes a word. Prices are <100 dollars.',
        "The results of your search(2): tea and mint.",
        "I used search_flights, and found none.",
    ],
)
def test_ordinary_words_are_no_call(text):
    assert not WRITTEN.are_in(text)


def test_an_arabic_paragraph_in_an_english_reply_has_its_own_direction():
    blocks = render("Here it is in Arabic, as you asked:\n\nرحلة إلى DXB اليوم", "Please")[
        "content"
    ]
    assert [block.get("direction") for block in blocks] == [None, "rtl"]
