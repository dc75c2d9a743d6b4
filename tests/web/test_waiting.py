"""The model's download and loading, the queue, and the limits on uploads."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from snoot.identification.identifier import Identifier
from snoot.records.errors import SnootError
from snoot.web import admission
from snoot.web.access import Access
from snoot.web.admission import Queue
from snoot.web.app import create_app
from snoot.web.engine import Engine


def client_of(queue):
    return TestClient(create_app(Engine(fast=True), Access(), queue), "http://localhost")


def test_requests_wait_for_the_model_until_the_queue_is_full(server, photos, monkeypatch):
    size = server.client.get("/api/health").json()["queue_limit"]
    assert size >= 64
    may_load, load = threading.Event(), Identifier.load
    monkeypatch.setattr(Identifier, "load", lambda self: may_load.wait(300) and load(self))
    dog = photos["dog"].read_bytes()

    with client_of(Queue(size, 1)) as client, ThreadPoolExecutor(size) as senders:

        def send(content):
            return client.post("/api/identify", files={"photo": ("a.webp", content)})

        waiting = [senders.submit(send, content) for content in [dog] * 2 + [b"?"] * (size - 2)]
        while (health := client.get("/api/health").json())["queued"] < size:
            assert not any(request.done() for request in waiting)
            time.sleep(0.05)
        refused = send(dog)
        may_load.set()
        assert health["model"] == "loading"
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert [r.result().status_code for r in waiting] == [200] * 2 + [415] * (size - 2)
        assert send(dog).json()["verdict"] == "dog"


def test_a_failed_load_is_tried_again(photos, monkeypatch):
    def offline(_):
        raise SnootError("no connection")

    files = {"photo": photos["dog"].read_bytes()}
    monkeypatch.setattr(Identifier, "load", offline)
    with client_of(Queue(4, 1)) as client:
        refused = client.post("/api/identify", files=files)
        assert (refused.status_code, refused.json()) == (503, {"error": "no connection"})
        monkeypatch.undo()
        assert client.post("/api/identify", files=files).json()["verdict"] == "dog"


@pytest.fixture
def failing_hub():
    """Stands in for Hugging Face: sends 20 MB, and hangs up when told to."""
    hang_up = threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(206)
            self.send_header("Content-Length", str(10**9))
            self.end_headers()
            self.wfile.write(bytes(20 * 2**20))
            hang_up.wait(300)

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{hub.server_port}", hang_up
        hang_up.set()
        hub.shutdown()


def test_the_first_run_shows_the_download(serve, failing_hub, page, check_design, photos, tmp_path):
    hub, hang_up = failing_hub
    variables = {"HF_ENDPOINT": hub, "HF_HUB_OFFLINE": 0, "NO_PROXY": "127.0.0.1"}
    with serve(SNOOT_CACHE=tmp_path, SNOOT_WEIGHTS="", **variables) as server:
        page.goto(server.url)
        expect(page.locator("#model")).to_contain_text("Downloading the model")
        expect(page.locator("#model")).to_contain_text("21 of")
        page.set_input_files("#choose", photos["dog"])
        server.health_once(lambda health: health["queued"] == 1)
        hang_up.set()
        expect(page.locator("#model")).to_contain_text("snoot models download")
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        check_design()


def start_upload(server, **headers):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    connection.putrequest("POST", "/api/identify")
    for name, value in ({"Content_Type": "multipart/form-data; boundary=b"} | headers).items():
        connection.putheader(name.replace("_", "-"), value)
    connection.endheaders()
    return closing(connection)


def test_an_oversized_upload_is_refused_unread(server):
    with start_upload(server, Content_Length=str(10**9)) as connection:
        answer = connection.getresponse()
        assert answer.status == 413
        assert b"150 MB" in answer.read()


def test_an_upload_of_undeclared_length_is_cut_off(serve):
    start = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
    with (
        serve("--max-upload", 1, "--fast") as server,
        start_upload(server, Transfer_Encoding="chunked") as connection,
    ):
        chunk = start + bytes(1_100_000)
        connection.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        assert connection.getresponse().status == 413


def test_an_abandoned_upload_gives_up_its_place(server):
    with start_upload(server, Content_Length="1000"):
        server.health_once(lambda health: health["queued"] == 1)
    assert server.health_once(lambda health: health["queued"] == 0)["error"] is None


def test_a_stalled_upload_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(admission, "STALL_SECONDS", 0.01)
    queue = Queue(1, 1)

    async def stalling():
        yield b"--b\r\n"
        await asyncio.Event().wait()

    async def upload():
        transport = httpx2.ASGITransport(create_app(Engine(), Access(), queue))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            headers = {"Content-Type": "multipart/form-data; boundary=b"}
            return await client.post("/api/identify", content=stalling(), headers=headers)

    # Playwright's event loop may be running in this thread.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, upload()).result().status_code == 408
    assert queue.length == 0
