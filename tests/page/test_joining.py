import pytest

from flask_webmcp._page.assets import JoinError, join_modules

ENTRY = 'import { a } from "./core/a.js";\n\nexport { a };\n'


def test_each_module_comes_once_and_after_those_that_it_imports():
    sources = {
        "runtime.js": 'import { a } from "./core/a.js";\nimport { b } from "./core/b.js";\n'
        "export { a, b };\n",
        "core/a.js": '// A comment.\nimport {\n  b,\n} from "./b.js";\n\n'
        "/**\n * More of `it.\n */\nexport function a() {\n  return import(`../${b}.js`);\n}\n",
        "core/b.js": 'export const b = "https://example.com/*";\n',
    }
    assert join_modules("runtime.js", sources).splitlines() == [
        'const b = "https://example.com/*";',
        "function a() {",
        "return import(`./${b}.js`);",
        "}",
        "export { a, b };",
    ]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('import { b as c } from "./b.js";', "cannot be joined"),
        ('import * as b from "./b.js";', "cannot be joined"),
        ('import { b } from "../forms/forms.js";', "does not exist"),
        ('import { b } from "./b.js";\nlet hidden;', "both declare 'hidden'"),
        ("export default 1;", "cannot be joined"),
        ("export { a };", "cannot be joined"),
        ("const { b } = window;", "without a plain name"),
        ('const b = import("./b.js");', "cannot be joined"),
        ("const b = import.meta.url;", "cannot be joined"),
        ("const b = `\n// Not a comment.\n`;", "template literal"),
    ],
)
def test_what_cannot_be_joined_is_refused(code, message):
    sources = {
        "runtime.js": ENTRY,
        "core/a.js": f"{code}\nexport const a = 1;\n",
        "core/b.js": "let hidden;\nexport const b = 2;\n",
    }
    with pytest.raises(JoinError, match=message):
        join_modules("runtime.js", sources)


def test_another_folder_shares_the_runtime_and_keeps_its_entrys_exports():
    sources = {
        "runtime.js": "export const a = 1;\nexport const b = 2;\n",
        "one/one.js": 'import { a } from "../runtime.js";\nimport "./two.js";\nexport let c = a;\n',
        "one/two.js": 'import { b } from "../runtime.js";\nexport let d = `\n  ${b}`;\n',
    }
    assert join_modules("one/one.js", sources).splitlines() == [
        'import { a, b } from "../runtime.js";',
        *("let d = `", "  ${b}`;", "export let c = a;"),
    ]
