"""The fields that a model of ``returns`` declares, and the mark for those that no page shows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic.fields import FieldInfo
from typing_extensions import get_type_hints


class Unshown:
    """Marks a field of ``returns`` that the agent gets although the page does not show it.

    .. code-block:: python

        class Photo(BaseModel):
            id: int
            description: str
            tags: Annotated[list[Tag], Unshown]

    The whole value goes with each record that the page shows, to whoever may see that record.
    """


class Declared(NamedTuple):
    #: Its name in the model.
    name: str
    #: The paths of names along which it may be read from a record.
    paths: tuple[tuple[Any, ...], ...]
    is_unshown: bool = False


@lru_cache(1024)
def declared_by(model: type) -> dict[str, Declared]:
    """The fields of a pydantic model, a dataclass or a TypedDict, by their names in the JSON."""
    if not issubclass(model, BaseModel):
        hints = get_type_hints(model, include_extras=True)
        return {name: Declared(name, ((name,),), _is_marked(hint)) for name, hint in hints.items()}
    fields = {
        info.serialization_alias or name: Declared(
            name, tuple(_paths(name, info)), _is_marked(info.rebuild_annotation())
        )
        for name, info in model.model_fields.items()
    }
    for name, computed in model.model_computed_fields.items():
        getter = getattr(computed.wrapped_property, "fget", None)
        hint = get_type_hints(getter, include_extras=True).get("return") if getter else None
        fields[computed.alias or name] = Declared(name, (), _is_marked(hint))
    return fields


def _paths(name: str, info: FieldInfo) -> Iterator[tuple[Any, ...]]:
    alias = info.validation_alias or name
    for choice in alias.choices if isinstance(alias, AliasChoices) else [alias]:
        yield tuple(choice.path) if isinstance(choice, AliasPath) else (choice,)
    if alias != name:
        yield (name,)


def _is_marked(hint: Any) -> bool:
    """The mark may also stand inside the type, as in ``Annotated[str, Unshown] | None``."""
    if get_origin(hint) is Annotated and any(
        mark is Unshown or isinstance(mark, Unshown) for mark in hint.__metadata__
    ):
        return True
    return any(map(_is_marked, get_args(hint)))
