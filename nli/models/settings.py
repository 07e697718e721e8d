"""Turns the `model` section of params.yaml into the settings of one model family.

That section is flat: it lists the keys of every family, and `name` says which family applies.
"""

from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, SerializeAsAny

from nli.models.arcs.settings import ArcsSettings
from nli.models.base import ModelSettings
from nli.models.baselines.settings import BaselineSettings, CrossEncoderSettings
from nli.models.cbimpm.settings import CBiMPMSettings
from nli.models.rhd.settings import RHDSettings

SETTINGS_CLASSES = RHDSettings, ArcsSettings, CBiMPMSettings, BaselineSettings, CrossEncoderSettings

# The settings class for each value of `model.name`.
FAMILIES = {
    name: family
    for family in SETTINGS_CLASSES
    for name in get_args(family.model_fields["name"].annotation)
}

# The default value of every key that any family has.
DEFAULTS = {
    key: field.default for family in SETTINGS_CLASSES for key, field in family.model_fields.items()
}
DEFAULTS["name"] = "rhd"

# The settings that only resize or regularise a model. Any other setting changes its architecture.
SIZE_SETTINGS = {
    "hidden",
    "dropout",
    "word_dim",
    "context_hidden",
    "relation_dim",
    "inner_dropout",
    "blocks",
    "filters",
    "perspectives",
}


def model_settings(values: Any) -> Any:
    """Validate the dictionary `values` as the settings of the family that its `name` selects.

    Keys that belong only to other families are ignored. Anything other than a dictionary is
    returned unchanged, for pydantic to accept or refuse.

    Raises:
        ValueError: The name is unknown, or a setting is invalid.
    """
    if not isinstance(values, dict):
        return values
    name = values.get("name", DEFAULTS["name"])
    family = FAMILIES.get(str(name))
    if family is None:
        raise ValueError("name", f"is {name!r}. Use one of: {', '.join(FAMILIES)}.")
    other_families_keys = DEFAULTS.keys() - family.model_fields.keys()
    return family.model_validate(
        {key: value for key, value in values.items() if key not in other_families_keys}
    )


# The type of a pydantic field that holds any family's settings, and is saved with all their keys.
AnyModelSettings = Annotated[SerializeAsAny[ModelSettings], BeforeValidator(model_settings)]
