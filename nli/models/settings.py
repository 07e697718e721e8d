"""From the flat `model` section of params.yaml to one family's settings."""

from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, SerializeAsAny

from nli.models.arcs.settings import ArcsSettings
from nli.models.base import ModelSettings
from nli.models.baselines.settings import BaselineSettings, CrossEncoderSettings
from nli.models.cbimpm.settings import CBiMPMSettings
from nli.models.rhd.settings import RHDSettings

CLASSES = RHDSettings, ArcsSettings, CBiMPMSettings, BaselineSettings, CrossEncoderSettings
FAMILIES = {name: x for x in CLASSES for name in get_args(x.model_fields["name"].annotation)}
DEFAULTS = {key: field.default for x in CLASSES for key, field in x.model_fields.items()}
DEFAULTS["name"] = "rhd"
# These make another size of a model. Every other setting makes another model.
SIZES = {"hidden", "dropout", "word_dim", "context_hidden", "relation_dim", "inner_dropout"}
SIZES |= {"blocks", "filters", "perspectives"}


def model_settings(values: Any) -> Any:
    """Other families' keys are left out."""
    if not isinstance(values, dict):
        return values
    name = values.get("name", DEFAULTS["name"])
    if not (family := FAMILIES.get(str(name))):
        raise ValueError("name", f"is {name!r}. Use one of: {', '.join(FAMILIES)}.")
    foreign = DEFAULTS.keys() - family.model_fields.keys()
    return family.model_validate({key: x for key, x in values.items() if key not in foreign})


AnyModelSettings = Annotated[SerializeAsAny[ModelSettings], BeforeValidator(model_settings)]
