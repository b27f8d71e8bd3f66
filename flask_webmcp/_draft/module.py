"""Write a draft's tools as a module."""

from __future__ import annotations

from collections.abc import Iterator

from .formatting import INDENT, Argument, call, fits, string
from .models import Models
from .tools import TEXT, AdminForm, Code, FormClass, Model, Tool
from .words import unique, words_of

_DOCSTRING = '"""The tools that this app offers to agents."""'
_TEXT = "#: An object that the page shows as text.\nText = Annotated[str, BeforeValidator(str)]"

#: What a draft may import, in the order in which it is written.
_IMPORTS: list[dict[str, list[str]]] = [
    {
        "datetime": [],
        "decimal": ["Decimal"],
        "functools": ["partial"],
        "typing": ["Annotated", "Any", "Literal"],
        "uuid": ["UUID"],
    },
    {
        "flask_webmcp": ["Unshown", "expose_endpoint"],
        "pydantic": ["BaseModel", "BeforeValidator", "Field"],
    },
]


def write_module(tools: list[Tool]) -> str:
    if not tools:
        return f'{_DOCSTRING}\n\n\ndef init_app(app):\n{INDENT}"""There is no tool to add."""\n'
    return _Module(tools).text()


class _Module:
    def __init__(self, tools: list[Tool]) -> None:
        self._tools = tools
        values = [value for tool in tools for value in tool.options.values()]
        #: The name that each of the app's classes has here, by its module and its own name.
        self._classes: dict[tuple[str, str], str] = {}
        for form in sorted({value[:2] for value in values if isinstance(value, FormClass)}):
            self._classes[form] = unique(form[1], self._classes.values())
        #: The variable that holds each Flask-Admin view, by its blueprint.
        self._admins: dict[str, str] = {}
        for blueprint in sorted({v.blueprint for v in values if isinstance(v, AdminForm)}):
            name = "_".join([*words_of(blueprint), "admin"])
            self._admins[blueprint] = unique(name, self._admins.values())
        self._models = Models((v for v in values if isinstance(v, Model)), self._classes.values())

    def text(self) -> str:
        classes = list(self._models.classes())
        head = [_DOCSTRING, *self._imports(classes)]
        if TEXT in self._models.kinds:
            head.append(_TEXT)
        groups = [
            list(self._form_imports()),
            list(self._shared_options()),
            [self._statement(tool) for tool in self._tools if tool.is_read],
            [self._statement(tool) for tool in self._tools if not tool.is_read],
        ]
        body = "\n\n".join("\n".join(lines) for lines in groups if lines)
        return "\n\n\n".join(["\n\n".join(head), *classes, f"def init_app(app):\n{body}"]) + "\n"

    def _imports(self, classes: list[str]) -> Iterator[str]:
        """Those of the standard library, and then the others."""
        needed = self._models.kinds | {"partial", "expose_endpoint"}
        if classes:
            needed.add("BaseModel")
        if "Annotated" in needed:
            needed.add("Unshown")
        if TEXT in needed:
            needed |= {"Annotated", "BeforeValidator"}
        if any(" = Field(" in text for text in classes):
            needed.add("Field")
        for group in _IMPORTS:
            lines = ["import datetime"] if "datetime" in group and "datetime" in needed else []
            for module, names in group.items():
                if own := [name for name in names if name in needed]:
                    lines.append(f"from {module} import {', '.join(own)}")
            yield "\n".join(lines)

    def _form_imports(self) -> Iterator[str]:
        """They stand in the function, since the module that has a form may import the draft."""
        by_module: dict[str, list[str]] = {}
        for (module, name), own in self._classes.items():
            by_module.setdefault(module, []).append(name if own == name else f"{name} as {own}")
        for module, names in by_module.items():
            if fits(line := f"{INDENT}from {module} import {', '.join(names)}"):
                yield line
            else:
                yield f"{INDENT}from {module} import ("
                yield from (f"{INDENT * 2}{name}," for name in names)
                yield f"{INDENT})"

    def _shared_options(self) -> Iterator[str]:
        for blueprint, name in self._admins.items():
            view = string(f"{blueprint}.index_view")
            yield f"{INDENT}{name} = app.view_functions[{view}].__self__"
        scope = ', scope="site"' if self._is_site_wide else ""
        yield f"{INDENT}offer = partial(expose_endpoint, app{scope}, follow=True)"
        if any(tool.is_read for tool in self._tools):
            yield f'{INDENT}read = partial(offer, effect="read_only", untrusted_content=True)'
        if not all(tool.is_read for tool in self._tools):
            yield f'{INDENT}write = partial(offer, effect="consequential")'

    @property
    def _is_site_wide(self) -> bool:
        """A view outside any blueprint is on every page already."""
        return any("." in tool.endpoint and "scope" not in tool.options for tool in self._tools)

    def _statement(self, tool: Tool) -> str:
        options = {"name": tool.name, "description": tool.description, **tool.options}
        if not self._is_site_wide:
            options.pop("scope", None)
        arguments: list[Argument] = [("", tool.endpoint)]
        arguments += [(f"{k}=", self._code(v)) for k, v in options.items() if v is not None]
        return call("read" if tool.is_read else "write", arguments, 1)

    def _code(self, value: object) -> object:
        if isinstance(value, Model):
            return self._models.names[value]
        if isinstance(value, AdminForm):
            return Code(f"{self._admins[value.blueprint]}.{value.method}()")
        if isinstance(value, FormClass):
            name = self._classes[value[:2]]
            return Code(f"lambda: {name}(prefix={string(value.prefix)})" if value.prefix else name)
        return value
