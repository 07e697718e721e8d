"""The base class for settings, which checks values strictly and explains what is wrong with them.

Each subclass is defined in the package whose code uses it.
"""

import difflib
from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from nli.errors import InputError


class Settings(BaseModel):
    """An immutable group of settings that refuses unknown keys and values of the wrong type.

    A subclass's validator reports a problem with two arguments, a key and the rest of an error
    message about that key, as in `ValueError("window", "must be odd.")`. `checked` puts the
    section's name in front, so that the user reads "model.window must be odd."
    """

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        for key in values:
            if key not in cls.model_fields:
                similar_keys = difflib.get_close_matches(str(key).lower(), cls.model_fields, n=1)
                if similar_keys:
                    remedy = f"Did you mean {similar_keys[0]}?"
                else:
                    remedy = f"Use one of: {', '.join(cls.model_fields)}."
                raise ValueError(key, f"is not a setting. {remedy}")
        return values

    @classmethod
    def checked(cls, values: Any, source: object) -> Self:
        """Build the settings, or raise an `InputError` that lists every problem with them.

        Args:
            values: The settings as a dictionary, such as one read from YAML.
            source: Where the values came from, such as a file's path. The message starts with it.
        """
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{source}: " + " ".join(_explain(error))) from None


def _explain(error: ValidationError) -> Iterator[str]:
    """Yield a message for each problem that pydantic found, starting with the setting's name."""
    for problem in error.errors():
        key_path = [str(part) for part in problem["loc"]]
        if problem["type"] == "value_error":
            key, complaint = problem["ctx"]["error"].args
            yield f"{'.'.join([*key_path, str(key)]).rstrip('.')} {complaint}"
        elif problem["type"] == "missing":
            yield f"{'.'.join(key_path)} is missing. Add it."
        else:
            requirement = problem["msg"].replace("Input should", "It must")
            yield f"{'.'.join(key_path) or 'The content'} is {problem['input']!r}. {requirement}."
