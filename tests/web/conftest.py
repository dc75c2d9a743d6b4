import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe

PATIENCE_SECONDS = 300


@dataclass
class Server:
    url: str
    printed: str
    client: httpx2.Client
    scratch: Path
    """The server's folder for temporary files."""

    def identify(self, photo, name=None, **options):
        files = {"photo": (name or photo.name, photo.read_bytes())}
        return self.client.post("/api/identify", files=files, **options)

    def health_once(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(health := self.client.get("/api/health").json()):
            assert time.monotonic() < deadline, health
            time.sleep(0.05)
        return health


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Runs `snoot serve` on a free port for the length of a `with` block."""

    @contextmanager
    def running(*arguments, **variables):
        scratch, log = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("log") / "log"
        variables |= {"PYTHONUTF8": 1, "TMPDIR": scratch}
        with log.open("w") as stream:
            process = subprocess.Popen(
                [sys.executable, "-m", "snoot", "serve", "--port", "0", *map(str, arguments)],
                env=os.environ | {name: str(value) for name, value in variables.items()},
                stderr=stream,
            )
        try:
            while not (found := re.search(r"snoot is at (http://[^/]+)/", log.read_text("utf-8"))):
                assert process.poll() is None, log.read_text("utf-8")
                time.sleep(0.1)
            with httpx2.Client(
                base_url=found[1], timeout=PATIENCE_SECONDS, trust_env=False
            ) as client:
                client.get("/api/health")
                yield Server(found[1], log.read_text("utf-8"), client, scratch)
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in log.read_text("utf-8"), log.read_text("utf-8")

    return running


@pytest.fixture(scope="package")
def server(serve):
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def photos(data):
    """One clear photo of each kind."""
    return {
        "dog": min((data / "breeds/pets/pug").iterdir()),
        "human": min((data / "people/train").glob("lfw_*")),
        "neither": min((data / "neither/train/badger").iterdir()),
        "heic": data / "formats/pillow_heif/heif_other/pug.heic",
        "scene": data / "scenes/voc_2007_009084.webp",
    }


@pytest.fixture
def page(browser):
    """Fails its test on a script error, a blocked resource or a request to another host."""
    page, faults = browser.new_page(), []
    own = ("http://127.0.0.1:", "data:", "blob:")
    page.on("pageerror", faults.append)
    page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def check_design(page):
    """No finding by axe-core and no sideways scrolling: light on a desktop, dark on a phone."""

    def check():
        for width, scheme in ((320, "dark"), (1280, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            findings = Axe().run(page)
            assert not findings.violations_count, findings.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    return check
