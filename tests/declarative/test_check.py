import pytest

from flask_webmcp.declarative import Finding, check_forms

START = '<form toolname="t" tooldescription="Test form. The person submits it.">'
END = "<button>Send</button></form>"


def field(attributes="", description="The field"):
    return f'<input name="a" toolparamdescription="{description}" {attributes}>'


def select(options, attributes=""):
    return f'<select name="a" toolparamdescription="The field" {attributes}>{options}</select>'


def boxes(kind, attributes=""):
    return "".join(f"<input type={kind} name=a value={n} {attributes}>" for n in (1, 2))


def described(group):
    return f'<fieldset toolparamdescription="The group">{group}</fieldset>'


@pytest.mark.parametrize(
    ("html", "form", "severity", "words"),
    [
        ('<form id="x" tooldescription="D"></form>', '<form id="x">', "error", "no toolname"),
        ('<form toolname="a b" tooldescription="D"></form>', "a b", "error", "not valid"),
        ('<form toolname="t"></form>', "t", "error", "no tooldescription"),
        ((START + END) * 3, "t", "error", "earlier form"),
        (f"<form>{START}{END}</form>", "t", "error", "nested in another form"),
        (f"<template>{START}{END}</template>", "t", "warning", "<template>"),
        (f"<noscript>{START}{END}</noscript>", "t", "warning", "<noscript>"),
        ('<div toolname="t" tooldescription="D"></div>', "t", "error", "on <div>"),
        (f'<form toolname="t" tooldescription=" ">{END}', "t", "warning", "is empty"),
        (f"{START}<button type=button>Send</button></form>", "t", "error", "no submit button"),
        (f"<table>{START}<tr><td>{END}</table>", "t", "warning", "misnested"),
        (f"<div>{START}</div>{END}", "t", "warning", "misnested"),
        (f"{START}<div>{END}</div>", "t", "warning", "misnested"),
        (f"{START}<button>Send</button>", "t", "warning", "end tag is missing"),
        (f'<form toolname="t" tooldescription="Submit a user.">{END}', "t", "warning", "not say"),
        (START.replace("<form", "<form hidden") + END, "t", "warning", "is hidden"),
        (f'<div class="d-none"><p>{START}{END}</div>', "t", "warning", "is hidden"),
        (f"<dialog>{START}{END}</dialog>", "t", "warning", "is hidden"),
        ('<form id="x" tool-name="t"></form>', '<form id="x">', "error", "attribute tool-name"),
    ],
)
def test_form_findings(html, form, severity, words):
    (finding,) = check_forms(html)
    assert (finding.form, finding.field, finding.severity) == (form, None, severity)
    assert words in finding.problem


@pytest.mark.parametrize(
    ("controls", "name", "severity", "words"),
    [
        ("<input required>", "", "error", "required field has no name"),
        ("<input type=hidden name=a>" + field("type=checkbox"), "a", "error", "(hidden, checkbox)"),
        (field() * 2, "a", "error", "2 controls share its name"),
        (field() + "<button name=a></button>", "a", "error", "(text, submit)"),
        ("<input name=a placeholder=Name>", "a", "warning", "no description"),
        ("<input name=a type=date>", "a", "warning", "no description"),
        (boxes("radio"), "a", "warning", "no description"),
        (field("type=radio", "One") + field("type=radio", "Two"), "a", "warning", "no description"),
        (select("<option>1<option disabled>2"), "a", "warning", "such as '2'"),
        (select("<option>1<optgroup disabled><option>2"), "a", "warning", "such as '2'"),
        (select('<option value="" disabled><option>1', "required"), "a", "warning", "placeholder"),
        (select(""), "a", "error", "nothing to choose"),
        (select('<option value="">Loading'), "a", "error", "nothing to choose"),
        (field("type=checkbox required"), "a", "warning", "allows false"),
        (described(boxes("checkbox", "required")), "a", "warning", "each required checkbox"),
        (field("type=checkbox value=red"), "a", "warning", "one entry"),
        (field("type=checkbox id=a-0 value=1"), "a", "warning", "one entry"),
        (field("type=file required"), "a", "warning", "required file"),
        (field("maxlength=20", "At most 200 characters"), "a", "warning", "maxlength of 20"),
        (field("minlength=3"), "a", "warning", "minlength of 3"),
        (field("pattern=[A-Z]{3}"), "a", "warning", "not anchored"),
        (field("pattern=^a|b$"), "a", "warning", "not anchored"),
        (field("pattern=^[a-z_-]+$"), "a", "warning", "not a valid"),
        *[
            (field(f"type={kind}"), "a", "warning", f"{kind} input gives its format")
            for kind in ("time", "month", "week", "color", "datetime-local")
        ],
        (field("type=range step=any"), "a", "warning", "only whole numbers"),
        (field("type=hidden"), "a", "warning", "overwrite"),
        (field("type=password"), "a", "warning", "plain string"),
        (field('style="display: none"'), "a", "warning", "spam trap"),
        (f'<p class="x d-none"><b>{field()}</b></p>', "a", "warning", "spam trap"),
    ],
)
def test_field_findings(controls, name, severity, words):
    (finding,) = check_forms(START + controls + END)
    assert (finding.form, finding.field, finding.severity) == ("t", name, severity)
    assert words in finding.problem


@pytest.mark.parametrize(
    ("controls", "severity", "words"),
    [
        (field("type=password"), "error", "takes a password"),
        (field("type=password readonly"), "error", "takes a password"),
        (field("type=file required"), "error", "required file"),
        ("<label>Name <input></label>", "error", 'called ""'),
        (select("<option>1" * 50), "warning", "last control"),
    ],
)
def test_findings_with_autosubmit(controls, severity, words):
    (finding,) = check_forms(f"<form toolname=t tooldescription=D toolautosubmit>{controls}</form>")
    assert finding.severity == severity
    assert words in finding.problem


@pytest.mark.parametrize(
    "controls",
    [
        "<input type=hidden name=csrf_token value=x><p><label>Name <input name=a required></label>",
        "<input type=hidden name=id><input type=hidden name=id><input type=file name=b>",
        "<button name=do value=save></button><button name=do value=send></button>",
        "<input name=a disabled><input name=b readonly><!-- <form toolname=old></form> -->",
        described(boxes("radio", "required")),
        described(boxes("checkbox")),
        boxes("radio", "toolparamdescription=Shared"),
        field("data-tooltip=Help tooltip-title=Help data-toolbar=top"),
        select('<option value="" disabled>Any<option>1'),
        select("<option>1" * 50),
        field("minlength=2 maxlength=1000", "From 2 to 1,000 characters"),
        field("minlength=1 maxlength=nonsense"),
        field(r"pattern=^(?:a|[\]\)])$"),
        field("type=checkbox value=y"),
        field("type=checkbox required", "Accepts the terms. Must be true."),
        field("type=time", "Arrival, as HH:MM"),
        field("type=month", "Expiry, such as 2030-04"),
        field("type=range step=0.1"),
        field("hidden", "Leave empty."),
    ],
)
def test_a_well_made_form_is_clean(controls):
    assert check_forms(f"{START}{controls}{END}") == []


def test_a_hidden_form_may_submit_itself():
    start = "<form toolname=t tooldescription=D toolautosubmit>"
    assert check_forms(f"<div hidden>{start}{field()}</form></div>") == []


@pytest.mark.parametrize(
    ("html", "meant", "severity"),
    [
        *[(f"<form {name}=t>", "toolname", "error") for name in ("tool_name", "toolnme")],
        ("<form data-toolname=t>", "toolname", "warning"),
        ("<form toolname=t tooldesc=D>", "tooldescription", "error"),
        ("<form toolname=t tool-description=D>", "tooldescription", "error"),
        ("<form toolname=t tool-auto-submit>", "toolautosubmit", "error"),
        ("<form toolname=t autosubmit>", "toolautosubmit", "error"),
        (f"{START}<input name=a tool-param-description=D>", "toolparamdescription", "warning"),
        (f"{START}<input name=a tooldescription=D>", "toolparamdescription", "warning"),
    ],
)
def test_a_misspelt_attribute(html, meant, severity):
    (finding,) = [each for each in check_forms(html + END) if "Browsers ignore" in each.problem]
    assert (f"meant {meant}," in finding.remedy, finding.severity) == (True, severity)


def test_forms_without_annotations_are_not_reported():
    plain = "<table><form><tr><td><input required><input type=password name=p></form></table>"
    assert check_forms(plain) == []
    assert check_forms(plain + START + END) == []


def test_a_name_shared_with_another_tool():
    assert check_forms(START + END, tool_names=["other"]) == []
    (finding,) = check_forms(START + END, tool_names=iter(["other", "t"]))
    assert (finding.form, finding.severity) == ("t", "error")
    assert "same name" in finding.problem


def test_findings_are_equal_across_responses():
    pages = [f"{START}<input type=hidden name=csrf value={n}><input name=a>{END}" for n in (1, 2)]
    assert len({finding for page in pages for finding in check_forms(page)}) == 1


@pytest.mark.parametrize(
    ("finding", "line"),
    [
        (Finding("t", "a", "Bad.", "Mend.", "warning"), "warning: form 't', field 'a': Bad. Mend."),
        (Finding("a\nb", None, "Two\nlines.", "Mend."), r"error: form 'a\nb': Two lines. Mend."),
        (Finding(None, None, "Bad.", "Mend."), "error: Bad. Mend."),
    ],
)
def test_a_finding_reads_as_one_line(finding, line):
    assert str(finding) == line
