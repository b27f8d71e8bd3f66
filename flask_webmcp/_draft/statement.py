"""What a view's ``def`` statement shows of its replies, and of the input that it reads."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

#: The ways to write each part of the request.
ARGS, FORM = r"request\.args", r"request\.form"
JSON = r"(request\.(json|get_json\(.*\))|json\.loads\(request\.(data|get_data\(.*\))\))( or \{\})?"

#: A part that stands in one of these is only looked at, or given a name.
_LOOKING = (ast.Assign, ast.BoolOp, ast.Compare, ast.If, ast.IfExp, ast.UnaryOp)


class ValueRead(NamedTuple):
    name: str
    #: It is "item", "get" or "getlist".
    how: str
    #: The function that converts it, such as "int".
    converter: str


class Statement:
    """:param definition: Is ``None`` if the source is not at hand."""

    def __init__(self, definition: ast.stmt | None) -> None:
        self._body: list[ast.stmt] = getattr(definition, "body", [])
        self._nodes = [node for statement in self._body for node in ast.walk(statement)]
        self._parents = {part: node for node in self._nodes for part in ast.iter_child_nodes(node)}

    @property
    def only_redirects(self) -> bool:
        """Whether it gives no page, unless something goes wrong."""
        answers = [result for result in _results(self._body) if not _is_refusal(result)]
        calls = (ast.unparse(one.func) if isinstance(one, ast.Call) else "" for one in answers)
        return bool(answers) and all("redirect" in call.lower() for call in calls)

    def may_omit(self, variable: str) -> bool:
        """Whether it renders one template with this variable, and on another way without it."""
        is_given: dict[str, set[bool]] = {}
        for call in _results(self._body):
            if isinstance(call, ast.Call) and call.args and "render" in ast.unparse(call.func):
                names = {keyword.arg for keyword in call.keywords}
                is_given.setdefault(ast.unparse(call.args[0]), set()).add(variable in names)
        return {True, False} in is_given.values()

    def values_read(self, part: str) -> list[ValueRead]:
        """What it reads of a part of the request, by constant names."""
        return list(filter(None, map(self._value_read, self._uses(part))))

    def reads_only_by_name(self, part: str) -> bool:
        """Whether ``values_read`` is all of it, as the view hands the part to no other code."""
        others = (use for use in self._uses(part) if not self._value_read(use))
        return all(isinstance(self._parents[use], _LOOKING) for use in others)

    def _uses(self, part: str) -> Iterator[ast.AST]:
        """The expressions for a part of the request, and for the variables that hold it."""
        for node in self._nodes:
            if isinstance(node, ast.expr) and re.fullmatch(part, ast.unparse(node)):
                yield node
                match self._parents[node]:
                    case ast.Assign(targets=[ast.Name() as variable]):
                        yield from self._uses_until_reassigned(variable)

    def _uses_until_reassigned(self, variable: ast.Name) -> Iterator[ast.Name]:
        same = (n for n in self._nodes if isinstance(n, ast.Name) and n.id == variable.id)
        later = [name for name in same if name.lineno > variable.lineno]
        # In "x = f(x)", the read comes first.
        later.sort(key=lambda name: (name.lineno, isinstance(name.ctx, ast.Store)))
        return takewhile(lambda name: isinstance(name.ctx, ast.Load), later)

    def _value_read(self, use: ast.AST) -> ValueRead | None:
        parent = self._parents[use]
        match parent, self._parents.get(parent):
            case ast.Subscript(slice=ast.Constant(value=name), ctx=ast.Load()), _:
                return ValueRead(str(name), "item", self._converter(parent))
            case (
                ast.Attribute(attr="get" | "getlist" as how),
                ast.Call(args=[ast.Constant(value=name), *others]) as call,
            ):
                stated = [*others[1:], *(k.value for k in call.keywords if k.arg == "type")]
                converter = ast.unparse(stated[0]) if stated else self._converter(call)
                return ValueRead(str(name), how, converter)
        return None

    def _converter(self, value: ast.AST) -> str:
        call = self._parents.get(value)
        if isinstance(call, ast.Call) and call.args[:1] == [value]:
            return ast.unparse(call.func)
        return ""


def _results(block: list[Any]) -> Iterator[ast.expr | None]:
    """What a block can return, apart from its ``except`` clauses and its inner functions."""
    for statement in block:
        if isinstance(statement, ast.Return):
            yield statement.value
            return
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for inner in ("body", "orelse", "finalbody", "cases"):
                yield from _results(getattr(statement, inner, []))


def _is_refusal(result: ast.expr | None) -> bool:
    """Such as ``abort(404)``, or ``"Not found", 404``."""
    if isinstance(result, ast.Call):
        return ast.unparse(result.func).endswith("abort")
    code = result.elts[-1] if isinstance(result, ast.Tuple) and result.elts else None
    return isinstance(code, ast.Constant) and isinstance(code.value, int) and code.value >= 400
