"""A BiLSTM over packed words. Shape letters: B pairs, N words, D the width of one direction."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import PackedSequence

from nli.nn import packed
from nli.nn.batch import Runs, runs

LANE = 48  # steps, unless a passage is longer
SHUT = -1e4  # a gate's input, at which it is exactly 0


class States(NamedTuple):
    words: Tensor  # [N, 2D] forward, then backward
    final: Tensor  # [B, 2D] forward at the last word, then backward at the first


class BiLSTM(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, hidden, bidirectional=True)
        for name, weight in self.lstm.named_parameters():
            if name.startswith("bias"):
                nn.init.zeros_(weight)
            else:
                (nn.init.orthogonal_ if "_hh" in name else nn.init.kaiming_normal_)(weight)

    def forward(self, inputs: Sequence[Tensor], sides: Sequence[Runs]) -> list[States]:
        """Read all sides' passages in one pass. It needs their lengths on the host."""
        sizes = [len(side.pair) for side in sides]
        start = torch.cat([side.start + sum(sizes[:k]) for k, side in enumerate(sides)])
        length = torch.cat([side.length for side in sides]).clamp(min=1)  # the filler's is 0
        words = torch.cat(list(inputs))
        read = self._in_lanes if packed.is_fused(words) else self._by_step
        word, states = read(words, start, length)
        words = states.new_zeros(len(words), states.shape[1]).index_copy_(0, word, states)
        ahead, back = words.chunk(2, 1)
        ends = ahead.index_select(0, start + length - 1), back.index_select(0, start)
        return list(map(States, words.split(sizes), torch.cat(ends, 1).chunk(len(sides))))

    def _by_step(self, words: Tensor, start: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
        """The indices of the passages' words, in some order, and their states."""
        ranked, order = length.sort(descending=True, stable=True)
        time = torch.arange(int(ranked[0]), device=length.device)[:, None]
        running = time < ranked
        word = (start[order] + time)[running]
        inputs = words.index_select(0, word).to(next(self.lstm.parameters()).dtype)
        # Under any autocast cuDNN's LSTM runs in float16, whose gradients would need scaling.
        with torch.autocast(words.device.type, enabled=False):
            return word, self.lstm(PackedSequence(inputs, running.sum(1).cpu()))[0].data

    def _in_lanes(self, words: Tensor, start: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
        """The same, twice as fast on a CPU, whose fused LSTM takes only rectangles.

        Passages follow each other along the lanes of one. The gaps between them have one more
        input, which shuts every gate, so that the next passage starts from a zero state.
        """
        places, (steps, lanes) = _lay_out(length.tolist())
        each = runs(length, int(length.sum()))
        word = start[each.pair] + each.position
        lane, first = places[each.pair].unbind(1)
        slot = (first + each.position) * lanes + lane
        rectangle = words.new_zeros(steps * lanes, words.shape[1] + 1)
        rectangle[:, -1] = 1
        rectangle.index_copy_(0, slot, pad(words.index_select(0, word), (0, 1)))

        weights = [
            pad(weight, (0, 1), value=SHUT) if name.startswith("weight_ih") else weight
            for name, weight in self.lstm.named_parameters()
        ]
        zero = weights[0].new_zeros(2, lanes, self.lstm.hidden_size)
        # After the weights: biases, one layer, no dropout, the mode, both directions, time first.
        options = True, 1, 0.0, self.training, True, False
        lowered = torch.is_autocast_enabled("cpu") and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        with torch.autocast("cpu", enabled=lowered):  # older CPUs have no bfloat16 LSTM
            inputs = rectangle.view(steps, lanes, -1).to(zero.dtype)
            states = torch.lstm(inputs, (zero, zero), weights, *options)[0]
        return word, states.flatten(0, 1).index_select(0, slot)


def _lay_out(lengths: list[int]) -> tuple[Tensor, tuple[int, int]]:
    """Each passage's lane and first step, and the rectangle's shape. The longest go in first."""
    lanes = math.ceil((sum(lengths) + len(lengths)) / max(LANE, *lengths))
    filled = [(0, lane) for lane in range(lanes)]
    places = [(0, 0)] * len(lengths)
    for k in sorted(range(len(lengths)), key=lambda k: -lengths[k]):
        step, lane = filled[0]
        heapq.heapreplace(filled, (step + lengths[k] + 1, lane))
        places[k] = lane, step
    return torch.tensor(places), (max(filled)[0] - 1, lanes)
