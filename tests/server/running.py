"""A real `nmt serve` on the loopback address."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import requests

ONE, EINS = "The man sees a red ball.", "Der Mann sieht einen roten Ball."
EN_DE = {"source": "en", "target": "de"}


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: str  # whole only after `stop`

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def request(self, method, route, **options):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.request(method, self.url + route.removeprefix(self.url), timeout=60, **options)

    def post(self, route, **options):
        return self.request("POST", route, **options)

    def translate(self, q, **fields):
        return self.post("translate", json={"q": q, **EN_DE, **fields}).json()

    def upload(self, name, data, **fields):
        return self.post("translate_file", files={"file": (name, data)}, data=EN_DE | fields)

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            self.log += self.process.communicate(timeout=60)[1]
        return self.process.returncode


@contextmanager
def serving(*arguments, **environment):
    command = [sys.executable, "-m", "nmt", "serve", *map(str, arguments), "--port", "0", "--threads", "2"]
    inherited = {name: value for name, value in os.environ.items() if name != "NMT_API_KEY"}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=inherited | environment
    ) as process:
        try:
            log = ""
            while not (address := re.search(r"Serving .*:(\d+)/", log)):
                line = process.stderr.readline()
                assert line, log
                log += line
            yield Server(process, int(address[1]), log)
        finally:
            process.kill()
