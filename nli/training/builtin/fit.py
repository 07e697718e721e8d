"""Training the built-in parser's network to give spaCy's heads, relations, tags and sentences."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nli.core.files import replacing
from nli.core.progress import progress_bar
from nli.text.syntax.spelling import spelling_features
from nli.text.vectors.compressed import CompressedVectors
from nli.training.builtin.network import MASKED, ParserNetwork
from nli.training.builtin.treebank import Treebank, TreeBatch, training_batches
from nli.training.muon import Muon

STEPS_PER_CHECKPOINT = 500
WARMUP_FRACTION, DECAY_FRACTION = 0.01, 0.7
TAG_LOSS_WEIGHT = 0.5


@dataclass(frozen=True)
class FitSettings:
    """How the parser is trained.

    Attributes:
        steps: The number of optimizer steps.
        seed: The seed of the first weights and of the batches.
        batches_per_step: The number of batches in a step, so that a step sees several lengths.
        learning_rate: The highest learning rate of the matrices.
        embedding_learning_rate: The highest learning rate of the embeddings and biases.
        weight_decay: The weight decay of the matrices.
    """

    steps: int
    seed: int
    batches_per_step: int = 3
    learning_rate: float = 0.004
    embedding_learning_rate: float = 0.005
    weight_decay: float = 0.1


class Lexicon:
    """The inputs of `WordEmbedder` for each word of a `vocabulary`, given the word `vectors`."""

    def __init__(self, vocabulary: list[str], vectors: CompressedVectors) -> None:
        matrix, known = vectors.look_up(vocabulary)
        matrix[~known] = 0
        self.vectors = torch.from_numpy(matrix)
        self.spelling = torch.from_numpy(spelling_features(vocabulary))


def batch_loss(network: ParserNetwork, lexicon: Lexicon, batch: TreeBatch) -> Tensor:
    """Return the mean loss of a word, summed over heads, relations, tags and sentence starts.

    Args:
        network: The network to run.
        lexicon: The inputs for the vocabulary that the batch refers to.
        batch: The examples, with spaCy's trees.
    """
    word, present, starts_sentence, heads, relations, tags = map(torch.from_numpy, batch)
    distinct, rows = word.flatten().unique(return_inverse=True)
    embeddings = network.words(lexicon.vectors[distinct], lexicon.spelling[distinct])
    embeddings = embeddings.index_select(0, rows).unflatten(0, present.shape)
    states, scores, start_logits = network.heads(embeddings, present.float())

    # When parsing, a word's head is sought only within its sentence.
    sentences = starts_sentence.cumsum(1)
    scores = scores.masked_fill(sentences[:, :, None] != sentences[:, None], MASKED)
    head_rows = heads + heads.shape[1] * torch.arange(len(heads))[:, None]
    states = states.flatten(0, 1)
    relation_logits = network.relations(states, head_rows.flatten())
    losses = (
        _cross_entropy(scores.flatten(0, 1), heads)
        + _cross_entropy(relation_logits, relations)
        + _cross_entropy(network.tags(states), tags) * TAG_LOSS_WEIGHT
        + functional.binary_cross_entropy_with_logits(
            start_logits.flatten(), starts_sentence.flatten().float(), reduction="none"
        )
    )
    return (losses * present.flatten()).sum() / present.sum()


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets.flatten(), reduction="none")


def fit(
    treebank: Treebank, lexicon: Lexicon, settings: FitSettings, checkpoint: Path
) -> ParserNetwork:
    """Return a network trained on a treebank.

    Args:
        treebank: spaCy's trees.
        lexicon: The inputs for the treebank's vocabulary.
        settings: How to train.
        checkpoint: The file that keeps the progress. If it exists, training goes on from it.
    """
    torch.manual_seed(settings.seed)
    network = ParserNetwork(lexicon.vectors.shape[1], len(treebank.relations), len(treebank.tags))
    optimizer = _build_optimizer(network, settings)
    steps_done = 0
    if checkpoint.exists():
        steps_done, weights, optimizer_state = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(optimizer_state)
    batches = training_batches(treebank, settings.seed)
    batches = islice(batches, steps_done * settings.batches_per_step, None)

    bar, losses = progress_bar("Training", iterable=range(steps_done, settings.steps)), []
    for step in bar:
        for batch in islice(batches, settings.batches_per_step):
            loss = batch_loss(network, lexicon, batch)
            loss.backward()
            losses.append(loss.item())
        for group in optimizer.param_groups:
            group["lr"] = group["highest_lr"] * _schedule((step + 0.5) / settings.steps)
        optimizer.step()
        optimizer.zero_grad()
        bar.set_postfix(loss=np.mean(losses[-200:]), refresh=False)
        if (step + 1) % STEPS_PER_CHECKPOINT == 0 or step + 1 == settings.steps:
            with replacing(checkpoint) as draft:
                torch.save((step + 1, network.state_dict(), optimizer.state_dict()), draft)
    return network.eval()


def _build_optimizer(network: ParserNetwork, settings: FitSettings) -> Muon:
    """Muon updates the linear layers' matrices, and Adam updates everything else."""
    matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)]
    others = [weight for weight in network.parameters() if all(weight is not m for m in matrices)]
    groups = [
        {
            "params": matrices,
            "orthogonal": True,
            "highest_lr": settings.learning_rate,
            "weight_decay": settings.weight_decay,
        },
        {"params": others, "orthogonal": False, "highest_lr": settings.embedding_learning_rate},
    ]
    return Muon(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)


def _schedule(progress: float) -> float:
    """The learning rate rises quickly, stays level, and then falls linearly to zero."""
    return min(progress / WARMUP_FRACTION, 1, (1 - progress) / DECAY_FRACTION)
