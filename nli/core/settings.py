"""The base of every settings class. Each class sits beside the code that uses it."""

import difflib
from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from nli.errors import InputError


class Settings(BaseModel):
    """Refuses unknown keys and values of the wrong type.

    A validator raises ValueError with a key, and the rest of a sentence about it.
    """

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key).lower(), cls.model_fields, n=1)
                known = ", ".join(cls.model_fields)
                remedy = f"Did you mean {close[0]}?" if close else f"Use one of: {known}."
                raise ValueError(key, f"is not a setting. {remedy}")
        return values

    @classmethod
    def checked(cls, values: Any, source: object) -> Self:
        """Build the settings from `values`, naming `source` in any error."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{source}: " + " ".join(_explain(error))) from None


def _explain(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        place = [str(part) for part in problem["loc"]]
        if problem["type"] == "value_error":
            key, fault = problem["ctx"]["error"].args
            yield f"{'.'.join([*place, str(key)]).rstrip('.')} {fault}"
        elif problem["type"] == "missing":
            yield f"{'.'.join(place)} is missing. Add it."
        else:
            wanted = problem["msg"].replace("Input should", "It must")
            yield f"{'.'.join(place) or 'The content'} is {problem['input']!r}. {wanted}."
