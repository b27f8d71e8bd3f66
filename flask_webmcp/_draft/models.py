"""Write the models that a draft's tools use, each once and after those that it needs."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from .formatting import INDENT, Argument, call
from .tools import Code, Member, Model
from .words import unique

#: What a draft imports or defines, and what a class's annotations may name.
_TAKEN = {"Annotated", "Any", "BaseModel", "BeforeValidator", "Field", "Literal", "Text"}
_TAKEN |= {"Decimal", "UUID", "Unshown", "datetime", "bool", "float", "int", "list", "str"}


class Models:
    """:param taken: The other names of classes in the module."""

    def __init__(self, used: Iterable[Model], taken: Iterable[str]) -> None:
        self._models = list(dict.fromkeys(inner for model in used for inner in _with_inner(model)))
        names = {*taken, *_TAKEN, *dir(builtins), *keyword.kwlist}
        self.names: dict[Model, Code] = {}
        # Of the models that have one name, the fullest gets it.
        for model in sorted(self._models, key=lambda model: -len(model.members)):
            name = model.other_name if model.name in names else model.name
            self.names[model] = Code(unique(name, names))
            names.add(self.names[model])

    @property
    def kinds(self) -> set[str]:
        """The first word of each type that is not a model."""
        kinds = (member.kind for model in self._models for member in model.members)
        return {re.split(r"\W", kind)[0] for kind in kinds if isinstance(kind, Code)}

    def classes(self) -> Iterator[str]:
        written: set[Model] = set()
        for model in self._models:
            yield from self._classes(model, written)

    def _classes(self, model: Model, written: set[Model]) -> Iterator[str]:
        if model in written:
            return
        written.add(model)
        base = self._base_of(model)
        for needed in (base, *(member.kind for member in model.members)):
            if isinstance(needed, Model):
                yield from self._classes(needed, written)
        lines = [f"class {self.names[model]}({self.names[base] if base else 'BaseModel'}):"]
        inherited = base.members if base else ()
        taken = {member.name for member in model.members}
        lines += [self._line(member, taken) for member in model.members if member not in inherited]
        yield "\n".join(lines if model.members else [*lines, f"{INDENT}pass"])

    def _base_of(self, model: Model) -> Model | None:
        """The fullest model of the same name that this one only adds to."""
        alike = (other for other in self._models if other.name == model.name and other.members)
        bases = (other for other in alike if set(other.members) < set(model.members))
        return max(bases, key=lambda base: len(base.members), default=None)

    def _line(self, member: Member, taken: set[str]) -> str:
        name = member.renamed or member.name
        if not self._is_usable(name):
            plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
            name = unique(plain if self._is_usable(plain) else f"the_{plain or 'value'}", taken)
            taken.add(name)
        kind = self.names[member.kind] if isinstance(member.kind, Model) else member.kind
        head = f"{name}: list[{kind}]" if member.is_list else f"{name}: {kind}"
        arguments: list[Argument] = []
        if name != member.name:
            arguments.append(("validation_alias=" if member.renamed else "alias=", member.name))
        if member.description:
            arguments.append(("description=", member.description))
        if not member.is_optional:
            return call(f"{head} = Field", arguments, 1) if arguments else INDENT + head
        if not arguments:
            return f"{INDENT}{head} | None = None"
        return call(f"{head} | None = Field", [("", None), *arguments], 1)

    def _is_usable(self, name: str) -> bool:
        is_plain = re.fullmatch(r"(?!model_)[A-Za-z]\w*", name, re.ASCII)
        is_taken = name in _TAKEN or name in self.names.values() or name in dir(BaseModel)
        return bool(is_plain) and not (is_taken or keyword.iskeyword(name))


def _with_inner(model: Model) -> Iterator[Model]:
    for member in model.members:
        if isinstance(member.kind, Model):
            yield from _with_inner(member.kind)
    yield model
