"""`snoot serve`, and a lean client for it, since the two share the cores."""

import re
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import psutil
from urllib3 import encode_multipart_formdata

from benchmarks.common import SNOOT

CLIENTS = 16
IDENTIFY = "/api/identify"
Answer = tuple[int, bytes]


class Api:
    """Each thread keeps its connection."""

    def __init__(self, port: int) -> None:
        self._port, self._own = port, threading.local()

    def ask(self, method: str, address: str, body: bytes | None = None, kind: str = "") -> Answer:
        # Uvicorn closes a connection that has been idle for five seconds.
        if time.monotonic() - getattr(self._own, "used", -10) > 3:
            self._own.connection = HTTPConnection("127.0.0.1", self._port)
        self._own.connection.request(method, address, body, {"Content-Type": kind})
        answer = self._own.connection.getresponse()
        body = answer.read()
        self._own.used = time.monotonic()
        return answer.status, body

    def post(self, address: str, photo: Path) -> Answer:
        form = {"photo": (photo.name, photo.read_bytes()), "name": photo.name}
        return self.ask("POST", address, *encode_multipart_formdata(form))

    def post_all(self, address: str, photos: list[Path]) -> list[Answer]:
        with ThreadPoolExecutor(CLIENTS) as clients:
            return list(clients.map(partial(self.post, address), photos))


@contextmanager
def serving(*options: object) -> Iterator[tuple[Api, psutil.Process]]:
    command = [*SNOOT, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            port = int(re.search(rb":(\d+)/", server.stderr.readline())[1])
            yield Api(port), psutil.Process(server.pid)
        finally:
            server.terminate()
