import json
import time
from pathlib import Path

import pytest

from snoot.batch.jobs import StorageJobs

psutil = pytest.importorskip("psutil")
pytest.importorskip("ray")
parquet = pytest.importorskip("pyarrow.parquet")

LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def busy_worker(driver):
    """Wait for a worker that is identifying photos."""
    while driver.status() != psutil.STATUS_ZOMBIE:
        for child in driver.children(recursive=True):
            try:
                if "MapBatches" in " ".join(child.cmdline()):
                    return child
            except psutil.Error:
                continue
        time.sleep(0.1)
    pytest.fail("the run ended before any worker was busy")


def test_ray_gives_the_plain_records_though_a_worker_is_killed(run_snoot, start_identify, many):
    Path(many[0]).rename("many/_DSC 50%#1.jpg")
    Path("many/empty.jpg").touch()
    process = start_identify("many", "missing.jpg", "--ray", "local", "-o", "ray.parquet")
    driver = psutil.Process(process.pid)
    worker = busy_worker(driver)
    worker.kill()
    for member in (driver, *driver.children(recursive=True)):
        try:
            sockets, command = member.net_connections(), " ".join(member.cmdline())
        except psutil.Error:
            continue
        assert "dashboard.py" not in command  # It would look for cloud metadata.
        assert {end.ip for link in sockets for end in (link.laddr, link.raddr) if end} <= LOOPBACK
    printed, messages = process.communicate()
    assert (printed, process.returncode) == ("", 1), messages
    assert "worker died" in messages
    assert "no answer" not in messages

    plain = run_snoot("identify", "--fast", "many", "missing.jpg", "--format=json", status=1)
    on_ray = parquet.read_table("ray.parquet").to_pylist()
    for subject in (subject for record in on_ray for subject in record["subjects"]):
        assert subject.pop("name") is None
    assert on_ray == json.loads(plain.stdout)


def test_storage_is_listed_like_a_folder(album):
    (album / "A sub").mkdir()
    for name in ("a.nef", "notes.txt", "._b.jpg", "A sub/z.JPG"):
        (album / name).touch()
    jobs = StorageJobs([album.as_uri()])
    files = [job.file.partition("/album/")[2] for job in jobs]
    assert (files, jobs.passed_over) == (["a.jpg", "b.jpg", "c.jpg", "A sub/z.JPG"], 2)
    assert jobs.source(next(iter(jobs))) == (album / "a.jpg").read_bytes()
