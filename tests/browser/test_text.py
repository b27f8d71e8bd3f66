"""On generated pages, ``text`` has the words of Chromium's ``innerText``, in its columns."""

import itertools
import random
import re

from flask_webmcp._html import markdown
from flask_webmcp._html.displayed import DisplayedPage

CSS = """
.gone { display: none } .faint { visibility: hidden } .clear { visibility: visible }
.gone.back { display: inline } div > .child { display: none } .own-line { display: block }
.in-line { display: inline } .row { display: flex } .side { float: right }
@media print { .gone { display: block } .own-line { display: none } }
"""
ATTRIBUTES = [
    *("class=gone", 'class="gone back"', "class=child", "hidden"),
    *("class=own-line", "class=in-line", "class=row", "class=side", 'style="display: none"'),
    *('class=gone style="display: block"', *[""] * 20),
]
INLINE = ["span", "b", "em", "s", "code", "small", 'a href="/"', "label"]
BLOCKS = ["div", "p", "h2", "blockquote", "section", "pre"]
SPACES = ["", "", " ", "\n ", "&nbsp;", " | "]

#: Each cell's words and its column, which is measured against the first row's equal cells.
CELLS = """() => {
    const [ruler, ...rows] = document.querySelector("table").rows;
    const edges = [...ruler.cells].map((cell) => cell.offsetLeft);
    return rows.map((row) => [...row.cells].filter((cell) => cell.offsetParent)
        .map((cell) => [edges.indexOf(cell.offsetLeft), cell.innerText]));
}"""


class Pages:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)

    def word(self):
        pick = self.random.choice
        return f"{pick(SPACES)}{pick(['', 'w'])}{next(self.numbers)}{pick(SPACES)}"

    def element(self, tag, content):
        return f"<{tag} {self.random.choice(ATTRIBUTES)}>{content}</{tag.split()[0]}>"

    def several(self, make, *arguments):
        return "".join(make(*arguments) for _ in range(self.random.randint(1, 3)))

    def inline(self, depth):
        kind = self.random.random()
        if depth == 0 or kind < 0.45:
            return self.word()
        if kind < 0.5:
            # innerText joins words across an invisible space or block, where a person sees a gap.
            inside = f"0{self.word()}0<b class=clear>0{self.word()}0</b>0"
            return f"<span><span class=faint>{inside}</span></span>"
        if kind < 0.6:
            return self.random.choice(["<br>", "<b> </b>", "<i></i>", "<!-- 1 -->", "<wbr>0"])
        return self.element(self.random.choice(INLINE), self.several(self.inline, depth - 1))

    def block(self, depth):
        kind = self.random.random()
        if depth == 0 or kind < 0.3:
            return self.inline(2)
        if kind < 0.45:
            return f"<ul>{self.several(lambda: self.element('li', self.block(depth - 1)))}</ul>"
        if kind < 0.55:
            return self.table()
        return self.element(self.random.choice(BLOCKS), self.several(self.block, depth - 1))

    def table(self):
        spans = ["", "", "", "rowspan=2", "rowspan=3", "rowspan=0", "colspan=2", "hidden"]

        def cell():
            return f"<td {self.random.choice(spans)}>{self.word()}{self.several(self.inline, 1)}"

        rows = "".join(f"<tr><td>{self.word()}{self.several(cell)}" for _ in range(4))
        return f"<table><thead><tr>{'<th width=40>' * 25}<tbody>{rows}</table>"


def show(page, body):
    """Give the page to Chromium, and return our Markdown of it."""
    html = f"<!doctype html><style>{CSS}</style><main>{body}</main>"
    page.set_content(html)
    return markdown.read(
        DisplayedPage(html, "http://a/", lambda url: None, lambda a: None), "main", 10**6
    )


def words(text):
    """Emphasis and links may stand inside a word, so their marks do not part it."""
    return re.findall(r"\w+", re.sub(r"\]\(/\)|[*~`\[]", "", text))


def test_the_words_are_chromiums(page):
    count = 0
    for seed in range(300):
        pages = Pages(seed)
        ours = show(page, pages.several(pages.block, 3))
        theirs = words(page.evaluate("document.querySelector('main').innerText"))
        assert words(ours) == theirs, seed
        count += len(theirs)
    assert count > 3000


def test_the_columns_are_chromiums(page):
    for seed in range(60):
        lines = show(page, Pages(seed).table()).split("\n")[2:]
        ours = [list(enumerate(map(words, re.split(r"(?<!\\)\|", line)[1:-1]))) for line in lines]
        theirs = [[(column, words(text)) for column, text in row] for row in page.evaluate(CELLS)]
        assert [[cell for cell in row if cell[1]] for row in ours] == theirs, seed
