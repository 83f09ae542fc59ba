"""Turns config files and `KEY=VALUE` overrides into checked settings, and back."""

import os
import re
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from io import BytesIO
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML, YAMLError

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.settings import Settings
from atpil_ros.settings.section import Section, is_import_path

ALL_NODES, PARAMETERS = "/**", "ros__parameters"
ANY_NAME = "NAME"
TASK_CODE = ("task", "expert")
CODE = (*TASK_CODE, "strategy", "discriminator")
"""The settings that may name a user's own code."""


def load_settings(config: str | Path, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read a built-in config by name or a file by path, and apply overrides with dotted keys."""
    return make_settings(read_config(config) | anchored(overrides or {}))


def make_settings(values: Mapping[str, Any]) -> Settings:
    """Check values with dotted keys, and report every fault in one message."""
    nested: dict[str, Any] = {}
    for key, value in flatten(values).items():
        *sections, name = key.split(".")
        level = nested
        for section in sections:
            level = level.setdefault(section, {})
            if not isinstance(level, dict):
                raise AtpilError(f"'{section}' is given a value, so '{key}' cannot be set.")
        level[name] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        raise AtpilError("\n".join(map(_explain, error.errors()))) from None


def with_changes(settings: Settings, **changes: Any) -> Settings:
    """Return a checked copy."""
    return make_settings(settings.model_dump() | changes)


def parse_overrides(assignments: Sequence[str], sign: str = "=") -> dict[str, Any]:
    """Read `KEY=VALUE` strings. Values are YAML, but paths and topics are taken as typed."""
    texts = [key.replace(ANY_NAME, "*") for key, field in fields() if _is_text(field)]
    overrides = {}
    for assignment in assignments:
        key, found, text = assignment.partition(sign)
        if not found:
            raise AtpilError(f"'{assignment}' sets nothing. Write it as KEY{sign}VALUE.")
        key = key.strip()
        literal = any(fnmatchcase(key, pattern) for pattern in texts)
        overrides[key] = text if literal else parse_yaml(text, f"'{assignment}'")
    return overrides


def dump_settings(settings: Settings, everything: bool = True) -> bytes:
    """Return a config file with every value, or with those that are not the defaults."""
    file = BytesIO()
    values = settings.model_dump(exclude_defaults=not everything)
    yaml = YAML()
    yaml.default_flow_style = False if everything else None
    yaml.dump({ALL_NODES: {PARAMETERS: values}}, file)
    return file.getvalue()


def import_paths(settings: Settings, keys: Sequence[str] = CODE) -> list[str]:
    """Return the user's own code that these settings name."""
    return [name for key in keys if is_import_path(name := getattr(settings, key))]


def anchored(values: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Flatten, and give whole paths to the model, the expert and the modules in this folder."""

    def whole(path: str) -> Path:
        return Path(os.path.normpath(folder.absolute() / Path(path).expanduser()))

    found = flatten(values)
    for key in (*CODE, "model"):
        if not isinstance(value := found.get(key), str) or not value:
            continue
        if key != "model" and is_import_path(value):
            module, _, name = value.rpartition(":")
            file = whole(module if module.endswith(".py") else f"{module}.py")
            if module.endswith(".py") or file.is_file():
                found[key] = f"{file}:{name}"
        elif key in ("model", "expert"):
            found[key] = str(whole(value))
    return found


def flatten(values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested mappings into one with dotted keys, as ROS names parameters."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        if value == {} and re.fullmatch(r"cameras\.[^.]+", name):
            value = {"topic": ""}  # Or a camera that is only named would vanish.
        found = flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
        if twice := flat.keys() & found.keys():
            raise AtpilError(f"'{twice.pop()}' is set twice. Remove one of them.")
        flat |= found
    return flat


def fields(section: type[Section] = Settings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Yield every setting's dotted key and declaration. `NAME` stands for a name of the user's."""
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from fields(type(field.default), f"{prefix}{name}.")
        elif isinstance(field.default, dict):
            entry, key = get_args(field.annotation)[1], f"{prefix}{name}.{ANY_NAME}"
            yield from fields(entry, f"{key}.") if issubclass(entry, Section) else [(key, field)]
        else:
            yield prefix + name, field


def _is_text(field: FieldInfo) -> bool:
    return field.annotation in (str, dict[str, str])


def locate(config: str | Path, kind: str = "config file", under: str = "") -> Path:
    """Find a file by its path, or a built-in one by its name."""
    if Path(config).is_file():
        return Path(config)
    # A checkout has them beside the package. pip and colcon put them under their prefix.
    here = Path(__file__).resolve()
    prefixes = [*here.parents[1:6], Path(sysconfig.get_path("data"))]
    folders = [prefix / "share/atpil_ros/config" for prefix in prefixes]
    if (here.parents[1] / "package.xml").exists():
        folders = [here.parents[1] / "config"]
    built_in = {
        path.stem: path for folder in folders[::-1] for path in (folder / under).glob("*.yaml")
    }
    if str(config) not in built_in:
        raise AtpilError(
            f"there is no {kind} '{config}'. Give a path, or one of: {', '.join(sorted(built_in))}."
        )
    return built_in[str(config)]


def read_config(config: str | Path) -> dict[str, Any]:
    """Return just what a config sets, with dotted keys."""
    path = locate(config)
    match parse_yaml(path, str(path)):
        case {"/**": {"ros__parameters": dict(values), **beside}, **others} if values:
            if stray := [*beside, *others]:
                raise AtpilError(
                    f"{path}: '{stray[0]}' would be ignored. "
                    f"Indent every setting under '{ALL_NODES}:' and '{PARAMETERS}:'."
                )
            return anchored(values, path.parent)
    raise AtpilError(
        f"{path} sets nothing. All nodes share one set of values, so a config begins with "
        f"'{ALL_NODES}:', then '{PARAMETERS}:' indented under it, then the settings under that."
    )


def parse_yaml(source: str | Path, name: str) -> Any:
    try:
        # YAML 1.2, in which 1e-4 is a number and y is a name.
        return YAML(typ="safe", pure=True).load(source)
    except (YAMLError, OSError, ValueError) as error:
        raise AtpilError(f"cannot read {name} as YAML: {error}") from None


def _explain(fault: Mapping[str, Any]) -> str:
    place = [str(part) for part in fault["loc"]]
    key = ".".join(place)
    match fault["type"]:
        case "extra_forbidden":
            while isinstance(fault["input"], dict):
                name, value = next(iter(fault["input"].items()))
                key, fault = f"{key}.{name}", {"input": value}
            name = place[1] if len(place) > 2 else ANY_NAME
            return not_one_of("setting", key, [k.replace(ANY_NAME, name) for k, _ in fields()])
        case "string_pattern_mismatch":
            return (
                f"'{fault['input']}' cannot be part of a topic's name. "
                "Begin with a letter, and use only letters, digits and single underscores."
            )
        case "model_type" | "dict_type":
            return f"'{key}' is a group of settings, but is given the value {fault['input']!r}."
    rule = re.sub(r"^.*?(?=should)", "", fault["msg"])
    return f"setting '{key}' is {fault['input']!r}, but {rule}" + "." * (rule[-1] not in ".?")
