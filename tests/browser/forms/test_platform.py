"""Our form tools beside Chromium's own, on what web-platform-tests asks of them."""

import re
from pathlib import Path

import pytest

from tests.support import add_page

SCRIPT = Path(__file__).with_name("platform.js").read_text("utf-8")
BEHAVIOURS = re.findall(r'^  "(.+?)": ', SCRIPT, re.MULTILINE)

FORM = """
<form method=post action=/order target=frame toolname=order tooltitle=Title tooldescription=Order.
      toolautosubmit>
  <input name=text> <input name=count type=number toolparamdescription="How many">
  <input name=box type=checkbox> <select name=size><option>1<option>2</select>
  <select name=fruits multiple><option>apple<option>pear<option>plum</select>
  <button>Send</button>
</form>
<iframe name=frame></iframe>
"""

#: ``docs/reference/forms.md`` gives the reasons.
DIFFER_BY_DESIGN = {
    "a form that navigates gives null",
    "a script's click submits a waiting form",
    "the pseudo-classes match while a call waits",
    "a choice is listed under both enum and anyOf",
}
#: Chromium 156 does not do this yet.
NEWER_THAN_CHROMIUM = {"removing the second of them leaves the first"}


@pytest.mark.parametrize("kind", ["native"])
@pytest.mark.parametrize("tool", ["ours", "Chromium's"])
def test_each_behaviour(app, visit, page, tool):
    add_page(app, "/form", FORM, *([] if tool == "ours" else [""]))
    failing = set()
    for behaviour in BEHAVIOURS:
        visit("/form", "load")
        page.evaluate(f"() => {{ {SCRIPT} }}")
        page.wait_for_timeout(100)
        if not page.evaluate("(name) => behaviours[name]()", behaviour):
            failing.add(behaviour)
    assert len(BEHAVIOURS) == 50
    if tool == "ours":
        assert failing == DIFFER_BY_DESIGN
    else:
        assert failing - NEWER_THAN_CHROMIUM == set()
