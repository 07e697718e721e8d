"""The file `model.json`, which says what is in a model folder."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from nli.core.files import check_format
from nli.core.hub.download import public_name
from nli.core.settings import Settings
from nli.models.base import ModelSettings
from nli.models.settings import AnyModelSettings
from nli.store.locate import ModelLocation
from nli.store.target import DESCRIPTION
from nli.text.arrays import Arrays, Features

FORMAT = 4  # A folder of version 3 or earlier has no graph.
# A relation with fewer occurrences in the training data shares the embedding of unknown relations.
# That gives the shared embedding some examples to learn from.
RARE_RELATION = 3


class Description(Settings):
    """Everything about a trained model except its weights.

    Attributes:
        format: The version of the folder's format.
        model: The architecture and its sizes.
        labels: The labels, in the order of the outputs.
        relations: The dependency relations that have an embedding. All others share one more.
        vector_width: The width of the word vectors.
        parser: The name, version and checksum of the parser that the model was trained with.
        vectors: The name and checksum of its word vectors.
        columns: The `data.columns` of its corpus. This and the next two are kept so that the user's
            other files are read in the same way.
        numbered_labels: The `data.labels` of its corpus.
        label_map: The `data.label_map` of its corpus.
        graph: The precision of the folder's ONNX graph, or None if it has no graph.
        whole_premise_words: The longest premise that is read whole, and not judged through its
            evidence. None, as in a folder of release 0.3.0, means that every premise is.
        training: The data, teacher, settings and dev score that the model's card reports.
    """

    format: int = FORMAT
    model: AnyModelSettings
    labels: list[str] = Field(min_length=2)
    relations: list[str]
    vector_width: int
    parser: dict[str, str]
    vectors: dict[str, str]
    columns: dict[str, str] = Field(default_factory=dict)
    numbered_labels: list[str] | None = None
    label_map: dict[str, str] = Field(default_factory=dict)
    graph: Literal["float32", "int8"] | None = None
    whole_premise_words: int | None = Field(default=None, ge=1)
    training: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def of(cls, features: Features, model: ModelSettings) -> Self:
        """Describe a new model with the architecture `model`, to be trained on `features`."""
        train = features.splits["train"]
        train = train.without_syntax() if model.ignores_parse else train
        counts = zip(train.relations, np.bincount(train.relation), strict=False)
        relations = [relation for relation, count in counts if count >= RARE_RELATION]
        width = train.vectors.shape[1]
        return cls(model=model, relations=relations, vector_width=width, **features.origin)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read and check the description in the model folder `folder`."""
        path, stored = folder / DESCRIPTION, ModelLocation(str(folder), folder).raw_description()
        check_format(path, stored.get("format"), FORMAT)
        return cls.checked(stored, path)

    def with_training_facts(self, **facts: Any) -> Self:
        """Return a copy with `facts` added to the record of its training."""
        return self.model_copy(update={"training": self.training | facts})

    def stored(self) -> dict[str, Any]:
        """Return the content of `model.json`.

        The folder may be shared, so a local encoder's path is shortened to its last part. The
        folder holds the encoder itself, and the name serves only as a credit.
        """
        stored: dict[str, Any] = self.model_dump() | {"format": FORMAT}
        if self.model.encoder_name:
            stored["model"]["encoder"] = public_name(self.model.encoder_name)
        return stored

    def drop_unused_syntax(self, arrays: Arrays) -> Arrays:
        """Return `arrays` as they are, or without their syntax if this model ignores the parse."""
        return arrays.without_syntax() if self.model.ignores_parse else arrays
