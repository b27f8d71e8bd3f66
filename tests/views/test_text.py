"""``text`` keeps a page's meaning."""

import datetime

import pytest
from flask import Blueprint
from flask_moment import Moment

from flask_webmcp._html import markdown
from flask_webmcp._html.displayed import DisplayedPage
from tests.support import html


def read(body, length=10_000):
    page = DisplayedPage(
        f"<!doctype html><main>{body}", "http://a/", lambda url: None, lambda a: None
    )
    return markdown.read(page, "main", length)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("$24<sup>95</sup> 10<sup>6</sup>7 H<sub>2</sub>O", "$24^95^ 10^6^7 H~2~O"),
        ('$24<span style="vertical-align: super">95</span>', "$24^95^"),
        ("Room 12<strong> </strong>40 seats", "Room 12 40 seats"),
        ("a<em> b </em>c<a href=/x> </a>d&nbsp;e", "a *b* c d\xa0e"),
        ("<s>$60</s> <del><s>$50</s></del> $45", "~~$60~~ ~~$50~~ $45"),
        ('<span style="text-decoration: line-through red">$60</span> $45', "~~$60~~ $45"),
        ('<span class="text-decoration-line-through">$60</span> $45', "~~$60~~ $45"),
        ('<span class="line-through">$60</span> $45', "~~$60~~ $45"),
        (
            "<style>.was { text-decoration: line-through }</style><b class=was>$60</b>",
            "**~~$60~~**",
        ),
        ("<del><p>One<p>Two</del>", "~~One~~\n\n~~Two~~"),
        ('<div class="d-flex"><span>12</span><span>40</span></div>', "12\n40"),
        (
            "<label><input type=checkbox checked>Milk</label> <input type=checkbox>Tea",
            "[x] Milk [ ] Tea",
        ),
        ("<input type=radio checked>S <input type=radio>L", "(x) S ( ) L"),
        ("Tea<input type=number value=3>$9", "Tea 3 $9"),
        ("<input type=PASSWORD value=a><input type=hidden value=b><input hidden value=c>", ""),
        ("<select><option>S<option selected>L</select><textarea>a\n b</textarea>", "L a\n b"),
        (
            "<ol start=9><li>a<ul><li>b</ul><li value=20><p>c<p>d</ol>",
            "9. a\n   - b\n20. c\n\n    d",
        ),
        ("<ol reversed><li>a<li hidden>x<li>b</ol>", "2. a\n1. b"),
        ("<blockquote><p>a<p>b</blockquote><h2>c<br>d</h2>", "> a\n>\n> b\n\n## c d"),
        ("<pre><code>a ``` <b>b</b>\n  c\n</code></pre>", "````\na ``` b\n  c\n````"),
        ('<p style="white-space: pre-line">a\nb</p>a<br>b', "a\nb\n\na\nb"),
        ('<a href="/a (1)|"><img src=/i.png alt=A></a>', "[![A](/i.png)](/a%20%281%29%7C)"),
        ('<i class=icon title=Paid></i><time datetime="2030-01-02"></time>', "*Paid* 2030-01-02"),
        ("<div><template shadowrootmode=open>In</template></div><template>Out</template>", "In"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><mn>7</mn></math>", "10^6 7"),
        ("<math><mfrac><mrow><mn>1</mn><mo>+</mo><mi>a</mi></mrow><mn>2</mn></mfrac>", "(1+a)/2"),
        ("<table><tr><td>1<td><pre>if a:\n  b</pre></table>", "1\n\n```\nif a:\n  b\n```"),
        ("<table><tfoot><tr><td>9<thead><tr><th>Sum</table>", "| Sum |\n| --- |\n| 9 |"),
        ("<div popover>Closed</div>", ""),
        ("<div>" * 3000 + "Deep", "Deep"),
    ],
)
def test_markup(body, text):
    assert read(body) == text


def test_each_value_stands_under_its_own_heading():
    assert read("""<table><caption>Week</caption>
        <tr><th>Day<th hidden>Id<th colspan=2>Class
        <tr><td rowspan=2>Mon<td hidden>1<td>a | b<td>9
        <tr class=line-through><td><p>c<p>d<td><table><tr><td>1<td>0</table>
        <tr><td>Tue<td rowspan=0>e<td>11<td>Extra
        <tr><td>Wed<td><input value="1|2">
    </table>""").split("\n") == [
        *("Week", ""),
        "| Day | Class |  |  |",
        "| --- | --- | --- | --- |",
        "| Mon | a \\| b | 9 |  |",
        "|  | ~~c d~~ | ~~1 0~~ |  |",
        "| Tue | e | 11 | Extra |",
        "| Wed |  | 1\\|2 |  |",
    ]


@pytest.mark.parametrize(
    ("css", "is_shown"),
    [
        (".error { display: none }", False),
        ("#pay p.error, x::before { visibility: hidden }", False),
        ("div { .error { DISPLAY: NONE } }", False),
        ("@supports (display: grid) { .error { display: none } }", False),
        ("@supports not (display: grid) { .error { display: none } }", True),
        ("@layer base { .error { display: none } }", False),
        ("@media screen { .error { display: none } } p { display: block }", False),
        (".error { display: none } .error.on, .error:hover { display: block }", False),
        (".error { display: none } @media print { .error { display: block } }", False),
        (".error { display: none !important } #pay .error { display: block }", False),
        (".error { display: none } #pay .error { display: block }", True),
        (".error { display: none } @media (min-width: 40em) { .error { display: flex } }", True),
        ("@media (max-width: 40em) { .error { display: none } }", True),
        ("@media print { .error { display: none } }", True),
        ("#pay { visibility: hidden } .error { visibility: visible }", True),
        (".error::after, .other { display: none } /* .error { display: none } */", True),
        ("body, [x-cloak] { display: none }", True),
        ("} {{ @ .error { display", True),
    ],
)
def test_a_rule_that_hides(css, is_shown):
    body = f"<style>{css}</style><div id=pay><p class=error x-cloak>Your payment failed.</div>"
    assert read(body) == ("Your payment failed." if is_shown else "")


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ('href="/static/site.css?v=1"', "Paid."),
        ('href="shop/files/shop.css"', "Paid."),
        ('href="http://localhost/static/all.css"', "Paid."),
        ('href="/static/site.css" media=print', "Paid. Failed."),
        ('href="https://cdn.example.org/static/site.css"', "Paid. Failed."),
        ('href="/static/%2E%2E/outside.css"', "Paid. Failed."),
        ('href="/static/missing.css"', "Paid. Failed."),
    ],
)
def test_the_apps_own_style_sheets(app, offer, tools, tmp_path, link, text):
    app.static_folder = folder = tmp_path / "static"
    folder.mkdir()
    for name in ("site.css", "shop.css", "../outside.css"):
        (folder / name).write_text(".error { display: none }", "utf-8-sig")
    (folder / "all.css").write_text('@import "all.css"; @import url("site.css");')
    app.register_blueprint(Blueprint("shop", __name__, folder, "/files", url_prefix="/shop"))
    body = "<main>Paid. <span class=error>Failed.</span></main>"
    offer(lambda: html(body, f"<link rel=stylesheet {link}>"), text="main")
    assert tools.call("it")["data"] == text


def test_a_date_of_flask_moment(app, offer, tools):
    Moment(app)
    page = "<main>Due {{ moment(due).format('LL') }}.</main>"
    offer(lambda: html(page, due=datetime.datetime(2030, 1, 2, 3, 4)), text="main")
    assert tools.call("it")["data"] == "Due 2030-01-02T03:04:00Z."


@pytest.mark.parametrize("row", ["<ol><li>Item</ol>", "<tr><td>A<td>cell", "<p>Words"])
def test_reading_stops_once_there_is_enough(row):
    body = ("<table>" if "td" in row else "") + row * 5000
    assert 500 <= len(start := read(body, 500)) < 600
    assert read(body, 2000).startswith(start)
