"""Requests that arrive together go through the model together."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any, NamedTuple

from nli.errors import InputError
from nli.inference.source import Pair

Job = Callable[[list[Pair]], Iterable[Any]]  # which gives one answer for each pair


class Full(Exception):
    """Too much is waiting already."""


class Request(NamedTuple):
    pairs: list[Pair]
    answers: asyncio.Future[list[Any]]


class Batcher:
    """No request waits for company: a batch is whatever came while the last one ran."""

    def __init__(self, job: Job, thread: Executor, most_pairs: int, most_characters: int) -> None:
        self.job, self.thread, self.room = job, thread, (most_pairs, most_characters)
        self.waiting: list[Request] = []
        self.pairs = self.characters = 0  # waiting or running
        self.running: asyncio.Task[None] | None = None

    async def answer(self, pairs: list[Pair]) -> list[Any]:
        characters = sum(len(pair.premise) + len(pair.hypothesis) for pair in pairs)
        if self.pairs + len(pairs) > self.room[0] or self.characters + characters > self.room[1]:
            raise Full
        self.waiting.append(request := Request(pairs, asyncio.get_running_loop().create_future()))
        if not self.running or self.running.done():
            self.running = asyncio.create_task(self._drain())
        self.pairs, self.characters = self.pairs + len(pairs), self.characters + characters
        try:
            return await request.answers
        finally:
            self.pairs, self.characters = self.pairs - len(pairs), self.characters - characters

    async def _drain(self) -> None:
        while self.waiting:
            batch, self.waiting = self.waiting, []
            await self._run(batch)

    async def _run(self, batch: list[Request]) -> None:
        pairs = [pair for request in batch for pair in request.pairs]
        try:
            loop = asyncio.get_running_loop()
            found = iter(await loop.run_in_executor(self.thread, lambda: list(self.job(pairs))))
        except Exception as error:
            if isinstance(error, InputError) and len(batch) > 1:  # only its sender may hear of it
                for half in batch[: len(batch) // 2], batch[len(batch) // 2 :]:
                    await self._run(half)
            for request in (x for x in batch if not x.answers.done()):
                request.answers.set_exception(error)
            return
        for request in batch:
            own = [next(found) for _ in request.pairs]
            if not request.answers.done():
                request.answers.set_result(own)
