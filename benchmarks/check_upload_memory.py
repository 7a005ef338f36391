"""Upload a Markdown page, repeated up to a size, to a running server, and watch the memory that it takes.

python benchmarks/check_upload_memory.py PID http://127.0.0.1:5000 en fr PAGE.md --megabytes 19
"""

import argparse
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import psutil
import requests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "pid", "url", "source", "target", "page":
        parser.add_argument(name)
    parser.add_argument("--megabytes", type=int, default=19)
    args = parser.parse_args()
    server, page = psutil.Process(int(args.pid)), Path(args.page).read_bytes() + b"\n"
    fields: dict[str, Any] = {
        "files": {"file": ("page.md", page * (args.megabytes * 10**6 // len(page)))},
        "data": {"source": args.source, "target": args.target},
    }
    before, own, workers = server.memory_info().rss, 0, 0
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(requests.post, f"{args.url}/translate_file", **fields)
        while not wait([answer], timeout=0.25).done:
            own = max(own, server.memory_info().rss)
            workers = max(workers, sum(one.memory_info().rss for one in server.children()))
    print(answer.result().status_code, answer.result().text[:200])
    print(
        f"The server grew from {before // 10**6} MB to {own // 10**6}. Its workers took {workers // 10**6}."
    )


if __name__ == "__main__":
    main()
