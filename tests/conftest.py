import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public photos."""
    folder = Path(os.environ.get("SNOOT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no photos in {folder}; set SNOOT_DATA")
    return folder


@pytest.fixture(scope="session")
def run_snoot():
    """Runs the command as a user does, and checks its exit status."""

    def run(*arguments, status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "snoot", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONUTF8": "1"} | {k: str(v) for k, v in (env or {}).items()},
            **options,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="module")  # While Playwright runs, nothing else can start an event loop.
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # Without a system Chromium, Playwright's own serves: `playwright install chromium`.
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"],
        )
