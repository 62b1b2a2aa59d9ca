"""The schema as JSON Schema, for completion in editors."""

from typing import Any

from simulator.scenario.schema import Scenario

# Sections that may be written as plain text or a list, which their fields do not show.
_SHORT_FORMS: dict[str, list[dict[str, Any]]] = {
    "Method": [{"type": "string"}],
    "OldWall": [{"type": "string"}],
    "Pick": [{"type": "string"}, {"type": "array"}],
    "Move": [{"type": "string"}],
}


def json_schema() -> dict[str, Any]:
    """A JSON Schema that accepts what the loader does, as an editor's own YAML parser types it."""
    schema = _as_editors_see_it(Scenario.model_json_schema())
    for name, forms in _SHORT_FORMS.items():
        schema["$defs"][name] = {"anyOf": [schema["$defs"][name], *forms]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def _as_editors_see_it(node: Any) -> Any:
    if isinstance(node, list):
        return [_as_editors_see_it(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {
        "anyOf" if key == "oneOf" else key: _as_editors_see_it(item) for key, item in node.items()
    }
    if node.get("type") == "string":  # A room named 101, or band 2.4.
        node["type"] = ["string", "number"]
        if "enum" in node:
            node["enum"] += [
                float(word) for word in node["enum"] if word.replace(".", "").isdigit()
            ]
    return node
