"""Joining the requests that arrive together into one batch for the model."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any, NamedTuple

from nli.errors import InputError
from nli.inference.source import InputPair


def _pair_characters(pair: InputPair) -> int:
    return len(pair.premise) + len(pair.hypothesis)


class QueueFull(Exception):
    """Too much work is waiting already, so a new request is refused."""


class WaitingRequest(NamedTuple):
    """A request's `pairs`, and the future `answers` that will receive the model's results."""

    pairs: list[Any]
    answers: asyncio.Future[list[Any]]


class Batcher:
    """Runs one batch at a time. The next batch is whatever arrived while the last one ran.

    So a request never waits for others to arrive.

    Args:
        job: A function that gives one answer for each pair in a list.
        thread: The executor to run `job` in, so that the event loop stays free.
        max_pairs: The largest number of pairs that may be waiting or running.
        max_characters: The largest total number of characters in those pairs.
        characters_in: Counts the characters in one pair, or in whatever else `job` takes.
    """

    def __init__(
        self,
        job: Callable[[list[Any]], Iterable[Any]],
        thread: Executor,
        max_pairs: int,
        max_characters: int,
        characters_in: Callable[[Any], int] = _pair_characters,
    ) -> None:
        self.job, self.thread, self.characters_in = job, thread, characters_in
        self.free_pairs, self.free_characters = max_pairs, max_characters
        self.waiting: list[WaitingRequest] = []
        self.running: asyncio.Task[None] | None = None

    async def answer(self, pairs: list[Any]) -> list[Any]:
        """Queue `pairs`, and return their answers. Raise `QueueFull` if there is no room."""
        characters = sum(map(self.characters_in, pairs))
        if len(pairs) > self.free_pairs or characters > self.free_characters:
            raise QueueFull
        request = WaitingRequest(pairs, asyncio.get_running_loop().create_future())
        self.waiting.append(request)
        if not self.running or self.running.done():
            self.running = asyncio.create_task(self._run_until_idle())
        self.free_pairs -= len(pairs)
        self.free_characters -= characters
        try:
            return await request.answers
        finally:
            self.free_pairs += len(pairs)
            self.free_characters += characters

    async def _run_until_idle(self) -> None:
        while self.waiting:
            batch, self.waiting = self.waiting, []
            await self._run(batch)

    async def _run(self, batch: list[WaitingRequest]) -> None:
        pairs = [pair for request in batch for pair in request.pairs]
        try:
            loop = asyncio.get_running_loop()
            answers = iter(await loop.run_in_executor(self.thread, lambda: list(self.job(pairs))))
        except Exception as error:
            # One bad pair fails the whole batch, but only the client that sent the pair should get
            # the error. So the batch is halved and run again until that request is alone.
            if isinstance(error, InputError) and len(batch) > 1:
                for half in batch[: len(batch) // 2], batch[len(batch) // 2 :]:
                    await self._run(half)
            for request in batch:
                if not request.answers.done():
                    request.answers.set_exception(error)
            return
        for request in batch:
            own_answers = [next(answers) for _ in request.pairs]
            if not request.answers.done():
                request.answers.set_result(own_answers)
