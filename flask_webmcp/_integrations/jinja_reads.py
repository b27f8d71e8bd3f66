"""Rewrite a template's tree so that each read passes a filter, which is told what it is for."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

#: The names of the filters. Each takes what is read from, a name or a key, the ``Use``, and
#: whether the page may get only a part of what is read.
VARIABLE, ATTRIBUTE, ITEM = "webmcp_variable", "webmcp_attribute", "webmcp_item"
#: The first gives the number of reads so far. The second takes that, and what was then made of the
#: later reads by a filter or a function.
BEGIN, MADE = "webmcp_begin", "webmcp_made"
#: The same as ``MADE`` for a comparison. It also takes the texts that are compared with.
COMPARED = "webmcp_compared"


class Use(IntEnum):
    """What a template does with a value. The later uses tell a reader more of it."""

    #: It gives a name to a value that it has not read from a field: an item, say, or a constant.
    BOUND = -1
    #: It names a variable, perhaps in a branch that does not run.
    MENTIONED = 0
    #: It gives it another name, by ``set``, ``with`` or a macro. What counts is the use of that.
    RENAMED = 1
    #: It tests it or counts it.
    TESTED = 2
    #: It compares it with a text of its own, which tells the value if they are equal.
    COMPARED = 3
    #: It makes something of it and names that, so we lose sight of it.
    KEPT = 4
    LOOPED = 5
    #: It prints it, or passes it to something whose result it prints.
    PRINTED = 6


#: The parts of a template that give their expressions a use of their own.
_USES: dict[tuple[type, str], Use] = {
    (nodes.If, "test"): Use.TESTED,
    (nodes.CondExpr, "test"): Use.TESTED,
    (nodes.For, "test"): Use.TESTED,
    (nodes.Test, "node"): Use.TESTED,
    (nodes.Not, "node"): Use.TESTED,
    (nodes.And, "left"): Use.TESTED,
    (nodes.For, "iter"): Use.LOOPED,
}
_COUNTING_FILTERS = ("count", "length", "wordcount")
_CUTTING_FILTERS = ("first", "last", "truncate")


def with_noted_reads(template: nodes.Template) -> nodes.Node:
    noted: nodes.Node = _NoteReads(template).visit(template, Use.PRINTED)
    return noted


class _NoteReads(NodeTransformer):
    """Each visit takes the ``Use`` of its node."""

    def __init__(self, template: nodes.Template) -> None:
        #: Whether this is inside something of which the page may get only a part.
        self._is_in_part = False
        #: Whether this is an operand of a filter, or of a call of Python code.
        self._is_in_call = False
        #: The names that stand for a macro, or for a module of them.
        self._macros = {"caller"}
        self._macros |= {node.name for node in template.find_all(nodes.Macro)}
        self._macros |= {node.target for node in template.find_all(nodes.Import)}
        for node in template.find_all(nodes.FromImport):
            self._macros |= {name if isinstance(name, str) else name[1] for name in node.names}

    def visit_Name(self, node: nodes.Name, use: Use) -> nodes.Node:
        is_read = node.ctx == "load"
        return self._noted(node, VARIABLE, nodes.Const(node.name), use) if is_read else node

    def visit_Getattr(self, node: nodes.Getattr, use: Use) -> nodes.Node:
        return self._noted(self.visit(node.node, use), ATTRIBUTE, nodes.Const(node.attr), use)

    def visit_Getitem(self, node: nodes.Getitem, use: Use) -> nodes.Node:
        self.generic_visit(node, use)
        is_slice = isinstance(node.arg, nodes.Slice)
        return node if is_slice else self._noted(node.node, ITEM, node.arg, use)

    def visit_Filter(self, node: nodes.Filter, use: Use) -> nodes.Node:
        if node.name in _COUNTING_FILTERS:
            return self.generic_visit(node, Use.TESTED)
        return self._judged_by_result(node, use)

    def visit_Compare(self, node: nodes.Compare, use: Use) -> nodes.Node:
        left, (first, *others) = node.expr, node.ops
        is_search = first.op in ("in", "notin")
        pairs = [(left, first.expr)] if is_search else [(left, first.expr), (first.expr, left)]
        is_equality = (is_search or first.op in ("eq", "ne")) and not others
        texts = [text for one, two in pairs if _is_path(one) for text in _texts_in(two)]
        if not (is_equality and texts):
            return self.generic_visit(node, Use.TESTED)
        return _after_reads(COMPARED, self.generic_visit(node, Use.COMPARED), nodes.Const(texts))

    def visit_Assign(self, node: nodes.Assign, use: Use) -> nodes.Node:
        node.node = self._renamed(node.node, Use.KEPT)
        return node

    def visit_With(self, node: nodes.With, use: Use) -> nodes.Node:
        node.values = [self._renamed(value, Use.KEPT) for value in node.values]
        node.body = [self.visit(statement, use) for statement in node.body]
        return node

    def visit_For(self, node: nodes.For, use: Use) -> nodes.Node:
        self.generic_visit(node, use)
        for target in (node.target, *node.target.find_all(nodes.Name)):
            if isinstance(target, nodes.Name):
                item = nodes.Name(target.name, "load", lineno=node.lineno)
                node.body.insert(0, nodes.ExprStmt(self._bound(item), lineno=node.lineno))
        return node

    def visit_Macro(self, node: nodes.Macro, use: Use) -> nodes.Node:
        node.defaults = [self._renamed(default, use) for default in node.defaults]
        node.body = [self.visit(statement, use) for statement in node.body]
        return node

    def visit_Call(self, node: nodes.Call, use: Use) -> nodes.Node:
        called = node.node
        if isinstance(called, nodes.Getattr) and called.attr == "count" and not node.args:
            # A query is counted, and a record's own method of that name is a field like any other.
            is_query = isinstance(called.node, nodes.Getattr)
            return self.generic_visit(node, Use.TESTED if is_query else use)
        owner = called.node if isinstance(called, nodes.Getattr) else called
        if not (isinstance(owner, nodes.Name) and owner.name in self._macros):
            return self._judged_by_result(node, use)
        node.args = [self._renamed(argument, use) for argument in node.args]
        node.dyn_args = node.dyn_args and self.visit(node.dyn_args, use)
        node.dyn_kwargs = node.dyn_kwargs and self.visit(node.dyn_kwargs, use)
        for keyword in node.kwargs:
            keyword.value = self._renamed(keyword.value, use)
        return _noting_result(node, use)

    def visit_CallBlock(self, node: nodes.CallBlock, use: Use) -> nodes.Node:
        """Jinja needs the call itself here, with no filter around it."""
        call = node.call
        self.generic_visit(node, use)
        node.call = call
        return node

    def generic_visit(self, node: nodes.Node, *uses: Any, **unused: Any) -> nodes.Node:
        was_in_part = self._is_in_part
        for field, child in node.iter_fields():
            use = _USES.get((type(node), field), uses[0])
            self._is_in_part = was_in_part or _takes_part(node, field)
            if isinstance(child, list):
                child[:] = [self.visit(c, use) if isinstance(c, nodes.Node) else c for c in child]
            elif isinstance(child, nodes.Node):
                setattr(node, field, self.visit(child, use))
        self._is_in_part = was_in_part
        return node

    def _judged_by_result(self, node: nodes.Node, use: Use) -> nodes.Node:
        """Of filters and calls within one another, only the outermost gives what the page gets."""
        was_in_call, self._is_in_call = self._is_in_call, True
        self.generic_visit(node, use)
        self._is_in_call = was_in_call
        return node if was_in_call else _noting_result(node, use)

    def _renamed(self, node: nodes.Node, otherwise: Use) -> Any:
        if _is_path(node):
            return self.visit(node, Use.RENAMED)
        return self._bound(self.visit(node, otherwise))

    def _bound(self, node: nodes.Node) -> nodes.Filter:
        return self._noted(node, VARIABLE, nodes.Const(""), Use.BOUND)

    def _noted(self, node: nodes.Node, filter: str, name: nodes.Node, use: Use) -> nodes.Filter:
        arguments = [name, nodes.Const(int(use)), nodes.Const(self._is_in_part)]
        return nodes.Filter(node, filter, arguments, [], None, None, lineno=node.lineno)


def _noting_result(node: nodes.Node, use: Use) -> nodes.Node:
    return node if use < Use.KEPT else _after_reads(MADE, node)


def _after_reads(filter: str, node: nodes.Node, *more: nodes.Node) -> nodes.Filter:
    begin = nodes.Filter(nodes.Const(None), BEGIN, [], [], None, None, lineno=node.lineno)
    return nodes.Filter(begin, filter, [node, *more], [], None, None, lineno=node.lineno)


def _takes_part(node: nodes.Node, field: str) -> bool:
    """Whether the node's result may tell less than all of this operand.

    That is so of a text that it cuts, of ``correct`` in ``correct and finished``, and of a block
    whose output is named or filtered before it can reach the page.
    """
    if isinstance(node, nodes.AssignBlock | nodes.FilterBlock):
        return field == "body"
    is_cutting = isinstance(node, nodes.Filter) and node.name in _CUTTING_FILTERS
    if is_cutting or isinstance(node, nodes.Getitem):
        return field == "node"
    return isinstance(node, nodes.And) and field == "left"


def _is_path(node: nodes.Node) -> bool:
    """Whether this only reads a value, as ``post.author.name`` does."""
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
        return False
    if isinstance(node, nodes.Getattr | nodes.Getitem):
        return _is_path(node.node)
    return isinstance(node, nodes.Name)


def _texts_in(node: nodes.Node) -> list[str]:
    """The texts written here. To compare with an empty one only asks whether there is a value."""
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
    values = [one.value for one in items if isinstance(one, nodes.Const)]
    return [value for value in values if isinstance(value, str) and value]
