import json

from hypothesis import given, settings
from hypothesis import strategies as st

from flask_webmcp.declarative import check_forms, scan_forms
from flask_webmcp.declarative._scan import describe, find_form

quick = settings(max_examples=200, deadline=None, derandomize=True, database=None)

FORM = "<form id=a toolname=t tooldescription=D>"
TAGS = [
    *["form", "input", "input", "select", "option", "optgroup", "textarea", "button", "label"],
    *["fieldset", "legend", "div", "p", "b", "table", "tr", "td", "template", "noscript", "svg"],
    *["foreignObject", "math", "script", "body", "frameset", "plaintext"],
]
ATTRIBUTES = [
    *["name", "name", "id", "for", "form", "type", "value", "min", "max", "step", "pattern"],
    *["maxlength", "required", "disabled", "readonly", "multiple", "toolname", "tooldescription"],
    *["toolparamdescription", "shadowrootmode"],
]
VALUES = ["a", "b", "radio", "checkbox", "number", "range", "time", "hidden", "open", "1e-320"]

values = st.sampled_from(VALUES) | st.floats().map(str) | st.text(max_size=6)
start_tags = st.builds(
    lambda tag, attributes: f"<{tag}{''.join(f' {k}={v!r}' for k, v in attributes.items())}>",
    st.sampled_from(TAGS),
    st.dictionaries(st.sampled_from(ATTRIBUTES), values, max_size=5),
)
pieces = st.one_of(
    start_tags,
    st.sampled_from([f"</{tag}>" for tag in TAGS]),
    st.sampled_from([FORM, "</form>", "<input name=a id=b>", "<!--", "-->", "<input ", '"', "\0"]),
    st.text(st.characters(exclude_categories=()), max_size=4),
)
markup = st.lists(pieces, max_size=20).map("".join)
pages = st.tuples(markup, markup).map(FORM.join)


@quick
@given(pages | st.tuples(st.binary(), st.binary()).map(FORM.encode().join))
def test_any_input_gives_valid_json_and_one_line_findings(html):
    tools = scan_forms(html)
    names = [tool.name for tool in tools]
    assert names == sorted(set(names))
    for tool in tools:
        schema = json.loads(json.dumps(tool.input_schema, allow_nan=False))
        assert set(schema["required"]) <= set(schema["properties"])
    for finding in check_forms(html):
        assert len(str(finding).splitlines()) == 1


@quick
@given(pages)
def test_reading_only_what_matters_equals_reading_the_whole_page(html):
    form = find_form(html, "t")
    expected = [] if form is None else [describe(form)]
    assert [tool for tool in scan_forms(html) if tool.name == "t"] == expected
