import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from nli.errors import InputError
from nli.inference.source import InputPair
from nli.serve.batcher import Batcher, QueueFull


def test_requests_share_a_batch_and_only_the_faulty_or_surplus_ones_fail():
    batches, started, go = [], threading.Event(), threading.Event()

    def job(pairs):
        batches.append(len(pairs))
        started.set()
        go.wait()
        if any(pair.premise == "bad" for pair in pairs):
            raise InputError("bad")
        return [pair.premise.upper() for pair in pairs]

    async def run(thread):
        batcher = Batcher(job, thread, 6, 100)

        def ask(*texts):
            return asyncio.create_task(batcher.answer([InputPair(x, "", "") for x in texts]))

        tasks = [ask("a")]
        await asyncio.to_thread(started.wait)
        tasks += [ask("x" * 100), ask("b", "c"), ask("d"), ask("bad"), ask("e"), ask("f")]
        await asyncio.sleep(0)
        go.set()
        found = await asyncio.gather(*tasks, return_exceptions=True)
        return [x if isinstance(x, list) else type(x) for x in found], await ask(*"ghijkl")

    with ThreadPoolExecutor(1) as thread:
        found, later = asyncio.run(run(thread))
    assert found == [["A"], QueueFull, ["B", "C"], ["D"], InputError, ["E"], QueueFull]
    assert batches[:2] == [1, 5] and later == list("GHIJKL")
