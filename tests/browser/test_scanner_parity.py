"""The scanner against live Chromium, on pages generated from a seed."""

import json
import random
from html import escape

import pytest
from flask import Flask

from flask_webmcp.declarative import scan_forms

TYPES = [
    *["text", "search", "tel", "url", "email", "password", "hidden", "file", "submit", "bogus"],
    *["date", "month", "week", "time", "datetime-local", "color", "NUMBER", "number", "range"],
    *["checkbox", "radio", "image", "reset", None],
]
NUMBERS = ["0", "1", "2", "-3", "0.1", "0.3", ".5", "1e2", "007", "60", "+1", "5.", " 1", "any", ""]
PATTERNS = ["[A-Z]{3}", r"^\d+$", "", "[a-z_-]", r"[a-z_\-]", r"a\-b", "(", r"\p{L}+", "(?P<n>a)"]
TEXTS = ["Name", " Two  words\n", "", " ", "a < b & c", "الاسم", "\u3000姓名\u00a0", "</form>"]
WRAPPERS = ["div", "p", "span", "label", "fieldset", "fieldset", "legend", "section", "b"]
INERT = ["template", "noscript", "svg", "datalist", "object"]
STRAY = ["</div>", "</form>", "<div>", "<form>", "</p>", "<label>", "</fieldset>", "<li>"]


class PageMaker(random.Random):
    """Writes forms whose names, ids and labels often collide."""

    def page(self, *, misnested):
        self.misnested = misnested
        forms = (self.content(1) + self.form(number) for number in range(4))
        # Each form also owns a control that comes after all the forms.
        ends = "".join(f'<input type="submit" name="end" form="f{number}">' for number in range(4))
        return f"<!doctype html><body>{''.join(forms)}{self.content(1)}{ends}"

    def maybe(self, chance, *choices):
        return self.choice(choices) if self.random() < chance else None

    def tag(self, name, /, **attributes):
        written = (f' {k}="{escape(v)}"' for k, v in attributes.items() if v is not None)
        return f"<{self.choice([name, name.upper()])}{''.join(written)}>"

    def text(self):
        return escape(self.choice(TEXTS))

    def element_id(self, chance):
        return self.maybe(chance, *(f"c{number}" for number in range(25)))

    def form(self, number):
        start = self.tag(
            "form",
            id=f"f{number}",
            toolname=self.maybe(0.95, *[f"tool{number}"] * 6, "Tool", "not valid"),
            tooldescription=self.maybe(0.95, *TEXTS),
            tooltitle=self.maybe(0.3, *TEXTS),
        )
        layouts = ["{0}{1}{2}</form>", "<div>{0}{1}{2}</form></div>"]
        if self.misnested:
            layouts += [
                "<table>{0}<tr><td>{1}</td></tr>{2}</form></table>",
                "<table><tr>{0}<td>{1}</td></form><td>{2}</td></tr></table>",
                "<div>{0}{1}</div>{2}</form>",
                "{0}<div>{1}</form>{2}</div>",
            ]
        return self.choice(layouts).format(start, self.content(3), self.content(2))

    def content(self, depth):
        makers = [self.input] * 4 + [self.choices, self.select, self.other, self.label, self.text]
        if depth:
            makers += [lambda: self.wrapper(depth - 1)] * 4
        if self.misnested:
            makers.append(lambda: self.maybe(0.3, *STRAY) or "")
        return "".join(self.choice(makers)() for _ in range(self.randint(1, 3)))

    def wrapper(self, depth):
        name = self.maybe(0.1, *INERT) or self.choice(WRAPPERS)
        start = self.tag(
            name,
            id=self.element_id(0.1),
            disabled=self.maybe(0.25, ""),
            toolparamdescription=self.maybe(0.6, *TEXTS),
        )
        return f"{start}{self.text()}{self.content(depth)}</{name}>"

    def label(self):
        return f"{self.tag('label', **{'for': self.element_id(1)})}{self.text()}</label>"

    def control(self, tag, /, **attributes):
        common = {
            "name": self.maybe(0.95, " padded ", "list[]", *"abcdefghijklmnopqrstuvwxyz"),
            "id": self.element_id(0.5),
            "form": self.maybe(0.1, "f0", "f1", "f2", "f3", "missing"),
            "required": self.maybe(0.3, ""),
            "disabled": self.maybe(0.07, ""),
            "readonly": self.maybe(0.1, ""),
            "toolparamdescription": self.maybe(0.3, *TEXTS),
            "aria-description": self.maybe(0.2, *TEXTS),
        }
        return self.tag(tag, **common | attributes)

    def input(self):
        numbers = {name: self.maybe(0.4, *NUMBERS) for name in ("min", "max", "step", "value")}
        pattern = self.maybe(0.3, *PATTERNS)
        return self.control("input", type=self.choice(TYPES), pattern=pattern, **numbers)

    def choices(self):
        kind, name = self.choice(["radio", "checkbox"]), f"group{self.randrange(6)}"
        items = (
            self.control("input", type=kind, name=name, value=self.maybe(0.8, *TEXTS))
            for _ in range(self.randint(1, 3))
        )
        return "".join(f"<label>{item}{self.text()}</label>" for item in items)

    def select(self):
        options = (
            (self.maybe(0.2, "<optgroup>", "</optgroup>", "<hr>") or "")
            + self.tag("option", value=self.maybe(0.6, *TEXTS), disabled=self.maybe(0.2, ""))
            + self.text()
            for _ in range(self.randrange(4))
        )
        return f"{self.control('select', multiple=self.maybe(0.3, ''))}{''.join(options)}</select>"

    def other(self):
        name = self.choice(["textarea", "textarea", "button", "output", "meter"])
        return f"{self.control(name)}{self.text()}</{name}>"


def scanned(html):
    return [(t.name, t.title, t.description, t.input_schema) for t in scan_forms(html)]


def registered(agent):
    tools = agent.tools().values()
    return [(t["name"], t["title"], t["description"], t["inputSchema"]) for t in tools]


def parsed_in_one_go(html):
    """Return a page that has the browser parse ``html`` without a pause.

    A busy parser pauses, and Chromium declares the forms that it has seen so far. The result then
    depends on where the pause fell. For example, if two forms share a name and the first gains a
    control after the pause, the second takes the name. A parser never pauses in ``document.write``.
    """
    text = json.dumps(html).replace("<", "\\u003c")
    return f"<!doctype html><script>document.write({text})</script>"


@pytest.mark.parametrize("misnested", [False, True], ids=["well-nested", "misnested"])
def test_generated_pages_give_the_tools_that_chromium_gives(agent, serve, misnested):
    pages = [PageMaker(seed).page(misnested=misnested) for seed in range(25)]
    app = Flask(__name__)
    app.add_url_rule("/<int:seed>", "page", lambda seed: parsed_in_one_go(pages[seed]))
    url = serve(app)

    parameters = 0
    for seed, html in enumerate(pages):
        expected = scanned(html)
        agent.page.goto(f"{url}/{seed}")
        # Chromium declares forms in a later task than the one that parsed them.
        agent.wait_for(*(name for name, *_ in expected))
        actual = registered(agent)
        assert actual == expected, html
        parameters += sum(len(schema["properties"]) for *_, schema in actual)
    assert parameters > 100
