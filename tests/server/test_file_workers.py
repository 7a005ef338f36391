import asyncio

import psutil
import pytest
from starlette.exceptions import HTTPException

from nmt.server import file_workers, limits
from tests.server.worker_steps import endless, own_id

LARGE = limits.SMALL_FILE_BYTES + 1


def test_a_worker_is_used_again_until_its_client_leaves():
    async def run():
        workers, ids, has_begun = file_workers.FileWorkers(), [], asyncio.Event()

        async def upload(step):
            async with workers.lent(LARGE) as run:
                ids.append(await run(own_id))
                has_begun.set()
                await run(step)

        await upload(own_id)
        has_begun.clear()
        first, second = (asyncio.ensure_future(upload(endless)) for _ in range(2))
        await has_begun.wait()
        assert ids == [ids[0]] * 2  # and the other large file waits
        process = psutil.Process(ids[0])
        second.cancel()
        first.cancel()
        await asyncio.to_thread(process.wait, 20)

    asyncio.run(run())


@pytest.mark.parametrize(("limit", "status"), [("MOST_FILE_MEMORY", 413), ("OPEN_FILES_MEMORY", 429)])
def test_a_file_that_needs_too_much_memory_is_stopped(monkeypatch, limit, status):
    monkeypatch.setattr(limits, limit, 10**6)

    async def run():
        async with file_workers.FileWorkers().lent(1) as run:
            await run(endless)

    with pytest.raises(HTTPException, match=f"{status}.*memory"):
        asyncio.run(run())
