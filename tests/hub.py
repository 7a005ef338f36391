"""A stand-in for the Hugging Face Hub on the loopback address: enough for `hf upload` and for downloads."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROUTE = re.compile(
    r"(?:/api/models)?/([^/]+/[^/]+)(?:/(revision|tree|resolve|preupload|commit)/([^/]+)/?(.*))?"
)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.revisions, self.commits, self.gated = {}, {}, set()
        self.awake = threading.Event()  # while it is clear, the line is silent
        self.awake.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, name, files, revision="main"):
        """`files` is a folder, or contents by name."""
        if not isinstance(files, dict):
            files = {
                str(one.relative_to(files)): one.read_bytes() for one in files.rglob("*") if one.is_file()
            }
        commit = hashlib.sha1(f"{name} {len(self.commits)}".encode()).hexdigest()
        self.commits[commit] = files
        self.revisions.setdefault(name, {}).update({revision: commit, commit: commit, commit[:7]: commit})
        return commit

    def stop(self):
        self.awake.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has given up is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.awake.wait()
        route = ROUTE.fullmatch(self.path.partition("?")[0])
        if not route or route[1] not in hub.revisions:
            return self._answer({}, 401, {"X-Error-Code": "RepoNotFound"})
        name, action, revision, path = route.groups()
        if not (commit := hub.revisions[name].get(revision or "main")):
            return self._answer({}, 404, {"X-Error-Code": "RevisionNotFound"})
        files = hub.commits[commit]
        if action == "tree":
            return self._answer(
                [
                    {"type": "file", "path": one, "size": len(files[one]), "oid": _oid(files[one])}
                    for one in files
                ]
            )
        if action != "resolve":
            return self._answer(
                {"id": name, "sha": commit, "siblings": [{"rfilename": one} for one in files]}
            )
        if name in hub.gated:
            return self._answer({}, 401, {"X-Error-Code": "GatedRepo"})
        return self._answer(files[path], 200, {"X-Repo-Commit": commit, "ETag": f'"{_oid(files[path])}"'})

    do_HEAD = do_GET

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/validate-yaml":
            return self._answer({})
        if self.path == "/api/repos/create":
            name = "{organization}/{name}".format(**json.loads(body))
            hub.publish(name, {})
            return self._answer({"url": f"{hub.url}/{name}"})
        name, action, revision, _ = ROUTE.fullmatch(self.path).groups()
        if action == "preupload":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self._answer({"files": [one | mode for one in json.loads(body)["files"]]})
        sent = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
        commit = hub.publish(name, {one["path"]: base64.b64decode(one["content"]) for one in sent}, revision)
        return self._answer({"commitUrl": f"{hub.url}/{name}/commit/{commit}", "commitOid": commit})

    def _answer(self, content, status=200, headers=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def names_in(folder):
    return {file.name for file in folder.iterdir()}


def _oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
