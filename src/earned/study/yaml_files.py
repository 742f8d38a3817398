"""Validated YAML, with errors that name the line and the nearest valid value."""

import ast
import inspect
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails
from pydantic_core.core_schema import ModelSchema

from earned.errors import UserError, suggest
from earned.io.decoding import read_text

MAX_DEPTH = 100
MAX_VALUES = 2_000_000
Location = Sequence[str | int]


class Settings(BaseModel):
    """A part of a config file. It is frozen, and a key that it does not know is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class InvalidSetting(ValueError):
    """Raised by a validator to point at one value below the part that it checks."""

    def __init__(self, location: Location, problem: str, mend: str = "") -> None:
        super().__init__(problem)
        self.location, self.mend = location, mend


def check_unique_ids(section: str, ids: Iterable[str]) -> None:
    """For a validator: point at the first entry of a list whose `id` an earlier one has."""
    seen = set()
    for index, each in enumerate(ids):
        if each in seen:
            raise InvalidSetting([section, index, "id"], f"{each!r} is used twice", "Rename one.")
        seen.add(each)


def _known_version(version: int) -> int:
    if version != 1:
        raise InvalidSetting((), f"format {version} is unknown", "A newer `earned` may read it.")
    return version


Version = Annotated[int, AfterValidator(_known_version)]
Model = TypeVar("Model", bound=BaseModel)


def load_yaml(path: Path, model: type[Model]) -> Model:
    """Read a YAML file into `model`.

    Scalars reach the model as the text that was typed, and its fields give them their types. So a label
    `no` stays a word, and an id `007` keeps its zeros.
    """
    root = _compose(path)
    try:
        return model.model_validate({} if root is None else _plain(root, path, [MAX_VALUES]))
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing: the misspelling is the one to report.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
        location, problem, mend = _describe(error, model)
        name = ".".join(str(step) for step in location if isinstance(step, str))
        problem = f"{name}: {problem}" if name else problem
        raise UserError(problem, file=path, line=_line(root, location), mend=mend) from None


def setting_error(path: Path, location: Location, problem: str, mend: str = "") -> UserError:
    """The error for a value that is wrong only in the light of another file."""
    return UserError(problem, file=path, line=_line(_compose(path), location), mend=mend)


def _compose(path: Path) -> yaml.Node | None:
    if not path.is_file():
        raise UserError("is missing", file=path, mend="Restore it, or start a study with `earned init DIR`.")
    text, loader = read_text(path), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # composing recurses in C, so look at the depth first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise UserError(f"is nested more than {MAX_DEPTH} deep", file=path, mend="Flatten it.")
        node: yaml.Node | None = yaml.compose(text, loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"is not valid YAML ({getattr(error, 'problem', None) or str(error).splitlines()[0]})"
        mend = "Use no tabs or no-break spaces, and quote text that holds `: ` or starts with a symbol."
        raise UserError(problem, file=path, line=mark.line + 1 if mark else None, mend=mend) from None
    return node


def _plain(node: yaml.Node, path: Path, budget: list[int], depth: int = 0) -> Any:
    budget[0] -= 1
    if budget[0] < 0 or depth > MAX_DEPTH:
        raise UserError("expands to too many values", file=path, mend="Use fewer YAML aliases.")
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, budget, depth + 1) for item in node.value]
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, child in node.value:
        value, line = _plain(child, path, budget, depth + 1), key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise UserError("a key must be plain text", file=path, line=line, mend="Quote it.")
        if key.value == "<<" and isinstance(value, dict):
            merged |= value
        elif key.value in own:
            raise UserError(f"{key.value!r} is given twice", file=path, line=line, mend="Keep one.")
        else:
            own[key.value] = value
    return merged | own


def _describe(error: ErrorDetails, model: type[BaseModel]) -> tuple[Location, str, str]:
    location, context = error["loc"], error.get("ctx", {})
    if isinstance(cause := context.get("error"), InvalidSetting):
        return (*location, *cause.location), str(cause), cause.mend
    match error["type"]:
        case "extra_forbidden":
            return location, "no such key", suggest(str(location[-1]), _field_names(model))
        case "missing":
            return location, "this key is required", "Add it."
        case "literal_error" | "enum":
            choices = re.findall(r"'([^']*)'", context["expected"])
            return location, f"{error['input']!r} is not valid", suggest(str(error["input"]), choices)
    given = f" (found {error['input']!r})" if isinstance(error["input"], str | None) else ""
    return location, error["msg"].removeprefix("Value error, ") + given[:80], ""


def _field_names(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    parts = [schema, *schema.get("$defs", {}).values()]
    return [name for part in parts for name in part.get("properties", {})]


def _line(node: yaml.Node | None, location: Location) -> int:
    """The line of the deepest key or item of `location` that the file has."""
    line = 0
    for step in location:
        if isinstance(node, yaml.MappingNode):
            found = [(key, child) for key, child in node.value if key.value == step]
            if found:
                line, node = found[0][0].start_mark.line, found[0][1]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def editor_schema(model: type[BaseModel]) -> dict[str, Any]:
    """A file's JSON Schema. An editor takes the id `7` for a number, so any scalar may stand for text."""

    def widen(part: Any) -> Any:
        if not isinstance(part, dict):
            return [widen(item) for item in part] if isinstance(part, list) else part
        wider = {"type": ["string", "number", "boolean"]} if part.get("type") == "string" else {}
        return {key: widen(value) for key, value in part.items()} | wider

    schema = model.model_json_schema(schema_generator=_WithDocstrings)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **widen(schema)}


class _WithDocstrings(GenerateJsonSchema):
    """Describes each field by its docstring. Pydantic's own option parses the source in every process."""

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for model in reversed(schema["cls"].__mro__):
            if issubclass(model, Settings):
                (definition,) = ast.parse(inspect.getsource(model)).body
                for before, after in pairwise(ast.iter_child_nodes(definition)):
                    match before, after:
                        case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                            shown = model.model_fields[name].alias or name
                            described["properties"][shown]["description"] = inspect.cleandoc(text)
        return described
