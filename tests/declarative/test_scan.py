"""``cases.jsonl`` holds model-written pages, each with the tools that Chromium 156 gave it."""

import codecs
import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from flask_webmcp import declarative
from flask_webmcp._html.parse import MAX_PAGE_SIZE
from flask_webmcp.declarative import FormTool, _scan, check_forms, scan_forms
from flask_webmcp.declarative._scan import find_form

with Path(__file__).with_name("cases.jsonl").open(encoding="utf-8") as lines:
    CASES = [json.loads(line) for line in lines]

FORM = '<form id="f" toolname="t" tooldescription="Test form. The person submits it.">'


def listed(tools):
    return [
        {
            "name": tool.name,
            "title": tool.title,
            "description": tool.description,
            "inputSchema": tool.input_schema,
        }
        for tool in tools
    ]


def properties(html):
    (tool,) = scan_forms(html)
    return tool.input_schema["properties"]


@pytest.fixture
def cache():
    _scan._read_cached.cache_clear()
    return _scan._read_cached.cache_info


def test_public_names():
    assert sorted(declarative.__all__) == ["Finding", "FormTool", "check_forms", "scan_forms"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_recorded_case(case):
    assert listed(scan_forms(case["html"])) == case["tools"]
    as_windows_saves_it = case["html"].replace("\r\n", "\n").replace("\n", "\r\n")
    assert listed(scan_forms(as_windows_saves_it.encode("utf-8-sig"))) == case["tools"]


def test_form_attributes():
    (tool,) = scan_forms(
        '<form toolname=t tooltitle=T tooldescription=D toolautosubmit method=POST action="/a?b">'
    )
    schema = {"type": "object", "properties": {}, "required": []}
    assert tool == FormTool("t", "T", "D", schema, autosubmit=True, method="post", action="/a?b")
    with pytest.raises(dataclasses.FrozenInstanceError):
        tool.name = "other"


@pytest.mark.parametrize("method", ["", "method=put"])
def test_form_defaults(method):
    (tool,) = scan_forms(f"<form toolname=t tooldescription=D {method}></form>")
    assert (tool.autosubmit, tool.method, tool.action) == (False, "get", "")


@pytest.mark.parametrize(
    ("start", "encoding", "label"),
    [
        (b"", "utf-8", "姓名"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "姓名"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "الاسم"),
        (b"<meta charset=windows-1251>", "cp1251", "Имя"),
        (b"<META CHARSET='Shift_JIS'>", "shift_jis", "名前"),
        (b'<meta http-equiv="Content-Type" content="text/html; charset=gbk">', "gbk", "姓名"),
        (b'<meta charset="ISO-8859-1">', "latin-1", "Prénom"),
    ],
)
def test_encodings(start, encoding, label):
    html = f"{FORM}<label>{label}<input name=a></label></form>"
    assert properties(start + html.encode(encoding))["a"]["description"] == label


@pytest.mark.parametrize(
    ("html", "names"),
    [
        (f"<table>{FORM}<tr><td><input name=a></tr><input name=b></form></table>", ["b", "a"]),
        (f"<table>{FORM}<input name=a></form><input name=b></table>", ["a"]),
        (f"<div>{FORM}</div><!-- </form> --><input name=a></form><input name=b>", ["a"]),
        (f"<div>{FORM}</div><script>'</form>'</script><input name=a></FORM >", ["a"]),
        (f"<div><form></div><input name=a></form>{FORM}<div><input name=b></form>", ["b"]),
        (f"{FORM}<input name=a><br </form><input name=b>", ["a", "b"]),
        (f"{FORM}<input name=a><object name=a></object></form>", ["a"]),
        (f"{FORM}<input name=a><fieldset name=a disabled></fieldset></form>", []),
        (f"<fieldset disabled>{FORM}<input name=a></form></fieldset><input name=b form=f>", ["b"]),
    ],
)
def test_ownership(html, names):
    assert list(properties(html)) == names


@pytest.mark.parametrize("end", ["</form>", ""])
def test_form_tags_in_text_are_left_as_they_are(end):
    text = "Such as </form> or <input >"
    html = f'{FORM}<input name=a toolparamdescription="{text}">{end}'
    assert properties(html)["a"]["description"] == text


@pytest.mark.parametrize(
    ("pattern", "kept"),
    [
        (r"[a-z0-9._%+\-]+@[a-z.]+", True),
        (r"(?=.*[!@#$%^&*]).{8,}", True),
        (r"[^\p{L}&&\p{ASCII}]\b", True),
        ("|".join(["a"] * 300_000), True),
        (r"[a-z0-9._%+-]+", False),
        (r"[a..z]", False),
        (r"\b+", False),
        ("a)(b", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_patterns_are_judged_as_in_a_browser(pattern, kept):
    schema = properties(f'{FORM}<input name=a pattern="{pattern}"></form>')["a"]
    assert schema.get("pattern") == (pattern if kept else None)


@pytest.mark.slow
@pytest.mark.parametrize("tag", ["div", "span", "fieldset", "b"])
@pytest.mark.parametrize("depth", [1500, 20_000])
def test_deep_nesting(tag, depth):
    nested = f"<{tag}>" * depth + "<label>Deep<input name=a></label>" + f"</{tag}>" * depth
    html = f"{FORM}{nested}<button>Go</button></form><input name=b>"
    assert properties(html) == {"a": {"type": "string", "description": "Deep"}}
    assert check_forms(html) == []


@pytest.mark.parametrize("read", [scan_forms, check_forms])
def test_size_limit(read):
    assert read(" " * MAX_PAGE_SIZE) == []
    with pytest.raises(ValueError, match="5,000,000"):
        read(FORM.ljust(MAX_PAGE_SIZE + 1))


@pytest.mark.parametrize("read", [scan_forms, check_forms])
def test_a_page_without_annotations_is_not_parsed(read, monkeypatch):
    monkeypatch.delattr("flask_webmcp._html.parse.LexborHTMLParser")
    assert read("<form><input name=q></form>") == []


def test_tokens_values_and_other_content_do_not_miss_the_cache(cache):
    for n in range(3):
        html = (
            f"<p>{'news ' * n}</p><form><label for=q{n}>{n}</label><input id=q{n}></form>{FORM}"
            f"<input type=hidden name=csrf value={n}><input name=a value={n}><p>{n} left</form>"
        )
        assert list(properties(html)) == ["a"]
    assert (cache().misses, cache().hits) == (1, 2)


def test_a_change_outside_the_form_is_seen():
    form = f"{FORM}<input id=a name=a></form>"
    assert properties(f"<label for=a>One</label>{form}")["a"]["description"] == "One"
    assert properties(f"<label for=a>Two</label>{form}")["a"]["description"] == "Two"
    assert "description" not in properties(f"<label for=a>Two</label><p id=a>{form}")["a"]


def test_changing_a_result_does_not_change_the_next():
    html = f"{FORM}<input name=a></form>"
    properties(html)["a"]["type"] = "changed"
    scan_forms(html).clear()
    assert properties(html) == {"a": {"type": "string"}}


def test_the_cache_is_bounded_and_shared_by_threads(cache):
    names = [f"field{n % 200}" for n in range(600)]
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda name: properties(f"{FORM}<input name={name}></form>"), names)
        assert [name for (name,) in found] == names
    assert cache().currsize == cache().maxsize < 200


def test_a_huge_form_is_not_cached(cache):
    assert list(properties(f"{FORM}<label>{'long ' * 30_000}<input name=a></label></form>")) == [
        "a"
    ]
    assert cache().currsize == 0


def test_find_form_gives_what_a_browser_would_submit():
    html = f"""{FORM}<input type=hidden name=csrf value=secret><input name=a value=x readonly>
        <input name=off value=x disabled><textarea name=b>\nTwo\nlines</textarea>
        <input type=checkbox name=c checked><input type=checkbox name=d>
        <select name=e><option disabled>1<option>2<option>3</select>
        <select name=g multiple><option selected>1<option>2<option selected>3</select>
        <button name=go value=1>Go</button></form><input name=h value=outside form=f>"""
    form = find_form(html, "t")
    assert form.element["id"] == "f"
    assert list(form.parameters) == ["b", "c", "d", "e", "g", "h"]
    assert [(c.name, value) for c in form.controls for value in c.submitted_values] == [
        ("csrf", "secret"),
        ("a", "x"),
        ("b", "Two\nlines"),
        ("c", "on"),
        ("e", "2"),
        ("g", "1"),
        ("g", "3"),
        ("h", "outside"),
    ]
    assert find_form(html, "other") is None
    assert find_form("<p>No forms", "t") is None
