"""The reader of forms against Chromium's ``FormData``, on pages generated from a seed."""

import pytest
from flask import Flask

from flask_webmcp._html.forms import read_forms
from flask_webmcp._html.outline import full_outline, to_soup
from flask_webmcp._html.parse import parse_forms, source_of
from flask_webmcp._html.values import submitted, untouched_values
from tests.browser.test_scanner_parity import NUMBERS, TEXTS, TYPES, PageMaker, parsed_in_one_go

VALUES = [
    *NUMBERS,
    *TEXTS,
    *["None", "51.507351", "a\r\nb", " a@b.c , d@e.f ", "#AbCdEf", " #abc", "2030-04", "2030-W15"],
    *[
        "2030-04-03",
        "2030-02-30",
        "10:30",
        "10:30:15.50",
        "2030-04-03 10:30:00",
        "2030-04-03T10:30:15",
    ],
]
CONTENTS = ["\n\nTwo\r\nlines\r", "<h2>Hi</h2><p>See &amp; this</p>", "", "<!-- a --></form>"]
FORM_DATA = """() => [...document.forms].map((form) => {
    const buttons = [...document.querySelectorAll("button, input")].filter(
        (each) => each.form === form && ["submit", "image"].includes(each.type)
            && !each.matches(":disabled"));
    return [null, ...buttons].map((button) => [...new FormData(form, button)].map(
        ([name, value]) => [name, typeof value === "string" ? value : null]));
})"""


class FilledPageMaker(PageMaker):
    def control(self, tag, /, **attributes):
        state = {"checked": self.maybe(0.5, ""), "dirname": self.maybe(0.05, "direction")}
        if tag == "select":
            state["size"] = self.maybe(0.2, "1", "3", "0", "x", " 2")
        elif "value" not in attributes or self.maybe(0.6, True):
            state["value"] = self.maybe(0.9, *VALUES)
        # Chromium puts a radio button that comes before its form into another group for a while,
        # and sends the direction of a button that was not pressed. The reader does neither.
        if attributes.get("type") == "radio":
            state["form"] = None
        if attributes.get("type") == "submit":
            state["dirname"] = None
        if attributes.get("type") == "range":
            # Chromium writes the number 1e2 as 1e+2, and the reader writes it as 100.
            state = {k: "100" if v == "1e2" else v for k, v in (attributes | state).items()}
        if self.maybe(0.02, True):
            state["name"] = "_charset_"
        return super().control(tag, **attributes | state)

    def tag(self, name, /, **attributes):
        selected = {"selected": self.maybe(0.3, "")} if name == "option" else {}
        return super().tag(name, **attributes | selected)

    def other(self):
        textarea = f"{self.control('textarea')}{self.choice(CONTENTS)}</textarea>"
        typed = self.control("input", type=self.choice(TYPES), multiple=self.maybe(0.3, ""))
        return self.choice([super().other(), textarea, typed])


def read(html):
    forms = []
    for form in read_forms(to_soup(full_outline(parse_forms(source_of(html))))):
        buttons = [c for c in form.controls if c.kind in ("submit", "image") and not c.disabled]
        values = untouched_values(form)
        forms.append([list(map(list, submitted(values, button))) for button in [None, *buttons]])
    return forms


@pytest.mark.parametrize("misnested", [False, True], ids=["well-nested", "misnested"])
def test_generated_forms_send_what_chromium_sends(plain_page, serve, misnested, soak_size):
    pages = [FilledPageMaker(seed).page(misnested=misnested) for seed in range(soak_size(20, 60))]
    app = Flask(__name__)
    app.add_url_rule("/<int:seed>", "page", lambda seed: parsed_in_one_go(pages[seed]))
    url = serve(app)

    pairs = 0
    for seed, html in enumerate(pages):
        plain_page.goto(f"{url}/{seed}")
        expected = plain_page.evaluate(FORM_DATA)
        assert read(html) == expected, html
        pairs += sum(len(form[0]) for form in expected)
    assert pairs > soak_size(150, 500)
