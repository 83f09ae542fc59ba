"""What all groups of settings have in common."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from atpil_ros.errors import not_one_of

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
NAME = "[A-Za-z](_?[A-Za-z0-9])*"
RosName = Annotated[str, Field(pattern=f"^{NAME}$")]


class Section(BaseModel):
    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


def is_import_path(text: str) -> bool:
    """Say whether this names code: `module:name`, `file.py:name` or Gymnasium's `module:Id-v0`."""
    return bool(re.fullmatch(r"(\w+(\.\w+)*|.+\.py):(\w+(\.\w+)*|.+-v\d+)", text, re.DOTALL))


def is_gymnasium_id(text: str) -> bool:
    return bool(re.fullmatch(r"((\w+(\.\w+)*|.+\.py):)?([\w-]+/)?[\w.-]+-v\d+", text))


def built_in_or_path(names: Collection[str], or_id: bool = False) -> AfterValidator:
    """Check only the spelling: reading a config imports nothing."""

    def check(given: str) -> str:
        if given in names or is_import_path(given) or (or_id and is_gymnasium_id(given)):
            return given
        others = "a Gymnasium id, " * or_id + "or module:Class"
        raise ValueError(f"should be built in, {others}: {not_one_of('name', given, names)}")

    return AfterValidator(check)
