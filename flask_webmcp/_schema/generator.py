"""Write the full JSON Schema of a type, against which input is read."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import core_schema

from .._protocol import Json
from .json_schema import DECLARED, walk
from .pydantic_core import Node, json_schema_override

#: The key that says whether a time's offset is "forbidden" or "optional". Agents are not shown it.
OFFSET = "x-webmcp-offset"

_WHOLE_NUMBER = "^[+-]?[0-9]+$"
_NUMBER = "^[+-]?[0-9]+([.][0-9]+)?$"
_SCALARS = {"str", "int", "float", "decimal", "literal", "uuid", "date", "time", "datetime"}


class Generator(GenerateJsonSchema):
    """Pydantic's generator, corrected where its schema differs from what the type accepts."""

    ignored_warning_kinds: set[JsonSchemaWarningKind] = {  # noqa: RUF012
        "skipped-choice",
        "non-serializable-default",
    }

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generator_schema(self, schema: core_schema.GeneratorSchema) -> JsonSchemaValue:
        """Refuse an iterator, whose items would be validated only after the tool had started."""
        return self.handle_invalid_for_json_schema(schema, "an iterator. Annotate it as a list")

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        """Describe a number. The format has ``coercion`` keep the digits of one sent as text."""
        number_or_string = super().decimal_schema(schema)
        return {**number_or_string["anyOf"][0], "format": "decimal"}

    def time_schema(self, schema: core_schema.TimeSchema) -> JsonSchemaValue:
        return super().time_schema(schema) | _offset_rule(schema.get("tz_constraint"))

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        return super().datetime_schema(schema) | _offset_rule(schema.get("tz_constraint"))

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        """Say so if the keys must be integers."""
        generated = super().dict_schema(schema)
        if "keys_schema" in schema and schema["keys_schema"]["type"] == "int":
            generated["propertyNames"] = {"pattern": _WHOLE_NUMBER, DECLARED: True}
        return generated

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        """Mark what a ``WithJsonSchema`` declares, so that it is enforced."""
        generated = super().generate_inner(schema)
        if json_schema_override(schema) is None:
            return generated
        declared = self._with_own_rules(deepcopy(generated), schema)
        for _, inner in walk(declared):
            inner[DECLARED] = True
        return declared

    def _with_own_rules(self, declared: Json, node: Node) -> Json:
        """Add what the type demands, if no validator of the app's could make other input fit."""
        if node["type"] == "nullable":
            node = node["schema"]
        if node["type"] not in _SCALARS or "type" not in declared:
            return declared
        own = super().generate_inner({**node, "metadata": {}})
        if own.get("format") == "decimal":
            del own["format"]
        if declared["type"] == own.get("type"):
            return own | declared
        if declared["type"] == "string" and node["type"] in ("int", "float", "decimal"):
            return {"pattern": _WHOLE_NUMBER if node["type"] == "int" else _NUMBER} | declared
        # A str takes nothing but text, so under any other type the tool could never be called.
        is_text = node["type"] == "str" and isinstance(declared["type"], str)
        return declared | own if is_text else declared


def _offset_rule(constraint: object) -> Json:
    if constraint is None:
        return {OFFSET: "optional"}
    return {OFFSET: "forbidden"} if constraint == "naive" else {}
