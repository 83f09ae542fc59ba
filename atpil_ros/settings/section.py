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
    return bool(re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", text))


def built_in_or_path(names: Collection[str]) -> AfterValidator:
    """Check only the spelling: reading a config imports nothing."""

    def check(given: str) -> str:
        if given in names or is_import_path(given):
            return given
        raise ValueError(f"should be built in, or module:Class: {not_one_of('name', given, names)}")

    return AfterValidator(check)
