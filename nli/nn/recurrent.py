"""A bidirectional LSTM that reads packed words, which lie end to end with no padding.

Shape letters: B pairs, N words, D the hidden width of one direction.
"""

import heapq
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import PackedSequence

from nli.nn import packed
from nli.nn.batch import Runs, runs

# On a CPU, several passages are joined into one input sequence, called a lane (see
# `_run_in_lanes`). A lane has about this many time steps, unless a single passage is longer.
LANE_STEPS = 48
CLOSED_GATE = -1e4  # a gate with this input outputs exactly 0


class States(NamedTuple):
    """The output of a `BiLSTM` for the premises of a batch, or for its hypotheses.

    Attributes:
        words: [N, 2D] Each word's forward state, followed by its backward state.
        final: [B, 2D] The forward state at each passage's last word, followed by the backward
            state at its first word.
    """

    words: Tensor
    final: Tensor


class BiLSTM(nn.Module):
    """One bidirectional LSTM layer over packed words.

    Args:
        width: The width of the input vectors.
        hidden: The hidden width of one direction.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, hidden, bidirectional=True)
        for name, weight in self.lstm.named_parameters():
            if name.startswith("bias"):
                nn.init.zeros_(weight)
            elif name.startswith("weight_hh"):
                nn.init.orthogonal_(weight)
            else:
                nn.init.kaiming_normal_(weight)

    def forward(self, inputs: Sequence[Tensor], sides: Sequence[Runs]) -> list[States]:
        """Run the LSTM over the passages of all sides in one pass, and return each side's states.

        On a GPU this waits for the device, because the CPU needs the passages' lengths.

        Args:
            inputs: For each side (the premises, the hypotheses), [N, width] its word vectors.
            sides: For each side, how its words are divided into passages.
        """
        sizes = [len(side.pair) for side in sides]
        start = torch.cat([side.start + sum(sizes[:k]) for k, side in enumerate(sides)])
        # The empty pair that pads a batch has passages of length 0, which an LSTM cannot read.
        length = torch.cat([side.length for side in sides]).clamp(min=1)
        words = torch.cat(list(inputs))
        run_lstm = (
            self._run_in_lanes if packed.is_eager_cpu(words) else self._run_as_packed_sequence
        )
        word_index, unordered = run_lstm(words, start, length)

        states = unordered.new_zeros(len(words), unordered.shape[1])
        states.index_copy_(0, word_index, unordered)  # [N, 2D], in the order of `words`
        forward, backward = states.chunk(2, 1)
        ends = forward.index_select(0, start + length - 1), backward.index_select(0, start)
        return list(map(States, states.split(sizes), torch.cat(ends, 1).chunk(len(sides))))

    def _run_as_packed_sequence(
        self, words: Tensor, start: Tensor, length: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the indices of the passages' words, in some order, and those words' states."""
        sorted_length, order = length.sort(descending=True, stable=True)
        step = torch.arange(int(sorted_length[0]), device=length.device)[:, None]
        has_word = step < sorted_length  # [steps, passages]
        word_index = (start[order] + step)[has_word]
        inputs = words.index_select(0, word_index).to(next(self.lstm.parameters()).dtype)
        # Under any autocast, cuDNN's LSTM runs in float16, whose gradients would need scaling.
        with torch.autocast(words.device.type, enabled=False):
            states, _ = self.lstm(PackedSequence(inputs, has_word.sum(1).cpu()))
        return word_index, states.data

    def _run_in_lanes(self, words: Tensor, start: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
        """Do what `_run_as_packed_sequence` does, but twice as fast on a CPU.

        The CPU's fast LSTM kernel takes only a rectangular [steps, lanes, width] input, where a
        lane is one sequence of the batch. To waste little of it, each lane holds several passages
        with a gap after each. An extra input feature is 1 in the gaps, and its weight closes every
        gate there, so that the next passage starts from a zero state.
        """
        places, (steps, lanes) = _assign_lanes(length.tolist())
        passages = runs(length, int(length.sum()))
        word_index = start[passages.pair] + passages.position
        lane, first_step = places[passages.pair].unbind(1)
        slot = (first_step + passages.position) * lanes + lane
        rectangle = words.new_zeros(steps * lanes, words.shape[1] + 1)
        rectangle[:, -1] = 1  # every slot is a gap until a word is written to it
        rectangle.index_copy_(0, slot, pad(words.index_select(0, word_index), (0, 1)))

        weights = [
            pad(weight, (0, 1), value=CLOSED_GATE) if name.startswith("weight_ih") else weight
            for name, weight in self.lstm.named_parameters()
        ]
        zero_state = weights[0].new_zeros(2, lanes, self.lstm.hidden_size)
        use_bfloat16 = torch.is_autocast_enabled("cpu") and _cpu_has_bfloat16_lstm()
        with torch.autocast("cpu", enabled=use_bfloat16):
            states, _, _ = torch.lstm(
                rectangle.view(steps, lanes, -1).to(zero_state.dtype),
                (zero_state, zero_state),
                weights,
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=self.training,
                bidirectional=True,
                batch_first=False,
            )
        return word_index, states.flatten(0, 1).index_select(0, slot)


@cache
def _cpu_has_bfloat16_lstm() -> bool:
    """Return whether this CPU can run an LSTM in bfloat16, by trying one. Older CPUs cannot."""
    with torch.random.fork_rng(devices=[]):  # the trial must not use up a seeded run's numbers
        lstm = nn.LSTM(1, 1)
    try:
        with torch.autocast("cpu", torch.bfloat16):
            lstm(torch.zeros(1, 1, 1))
    except RuntimeError:
        return False
    return True


def _assign_lanes(lengths: list[int]) -> tuple[Tensor, tuple[int, int]]:
    """Return each passage's (lane, first step), and the (steps, lanes) that they need in all.

    The passages are placed from longest to shortest, each in the lane that is emptiest so far.
    """
    lanes = math.ceil((sum(lengths) + len(lengths)) / max(LANE_STEPS, *lengths))
    next_free = [(0, lane) for lane in range(lanes)]  # a heap of (first free step, lane)
    places = [(0, 0)] * len(lengths)
    for passage in sorted(range(len(lengths)), key=lambda k: -lengths[k]):
        step, lane = next_free[0]
        heapq.heapreplace(next_free, (step + lengths[passage] + 1, lane))
        places[passage] = lane, step
    steps = max(next_free)[0] - 1  # the fullest lane needs no gap after its last passage
    return torch.tensor(places), (steps, lanes)
