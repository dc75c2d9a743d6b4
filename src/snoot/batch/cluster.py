"""Answer a run's photos on Ray Data. Everything else about the run stays as it is."""

import json
import logging
import math
import os
import pickle
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from snoot.batch.jobs import StorageJobs
from snoot.batch.survey import PhotoIdentifier, Step
from snoot.models.cores import thread_count
from snoot.records.errors import SnootError
from snoot.records.results import Result

if TYPE_CHECKING:
    import pyarrow

LOCAL = "local"
PHOTOS_PER_TASK = 128
TASKS_PER_CORE = 4
"""The least, so that a short run still ends on all cores together."""
MOST_FAILED_TASKS = 20

_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join a cluster, or with "local", start one that talks only to this machine."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL:
        # Ray then uses loopback, instead of finding its own address by a route to a public one.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # Or it would upload the working folder.
    import ray
    import ray.data

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address != LOCAL:
            ray.init(address, **quiet)
        elif ray._private.ray_constants.ENABLE_RAY_CLUSTER:
            raise SnootError("Ray was imported before snoot could keep it on loopback")
        else:
            # The API server asks cloud metadata addresses where it runs, even with reporting and
            # the dashboard off. No setting stops that, and nothing here needs the server.
            with patch.object(ray._private.node.Node, "start_api_server"):
                ray.init(LOCAL, num_cpus=thread_count(), num_gpus=0, resources={"TPU": 0}, **quiet)
    except (ConnectionError, ValueError) as error:
        raise SnootError(f"could not reach a Ray cluster at {address}: {error}") from error
    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = True
        context.max_errored_blocks = MOST_FAILED_TASKS
        yield
    finally:
        ray.shutdown()


class ClusterAnswers:
    """Fills in results from the cluster. A photo that it does not return is left to the caller.

    Ray runs a task again if its worker dies, but gives it up if one of its files cannot be read.
    """

    def __init__(
        self, make: Callable[[], PhotoIdentifier], fingerprint: str, storage: StorageJobs | None
    ) -> None:
        self._answer = partial(_answer_batch, pickle.dumps(make), fingerprint)
        self._storage = storage
        self.missed = 0

    def __call__(self, steps: Iterable[Step]) -> Iterator[Step]:
        queue = deque((step, self._place(step)) for step in steps)
        turns = {place: turn for turn, (_, place) in enumerate(queue) if place}
        answers = ((turns[p], record) for p, record in self._stream(list(turns)) if p in turns)
        end, answered, record = len(queue), -1, b""
        for turn in range(end):
            step, place = queue.popleft()
            while place and answered < turn:
                answered, record = next(answers, (end, b""))
            if answered == turn:
                step.result = Result.from_dict(json.loads(record) | {"file": step.job.file})
            elif place:
                self.missed += 1
            yield step

    def _place(self, step: Step) -> str | None:
        """The path for Ray's reader, if the photo needs an answer and Arrow can spell its name."""
        job = step.job
        if step.result or job.stamp is None or _SURROGATE.search(job.key):
            return None
        return self._storage.places[job.key] if self._storage else Path(job.key).as_posix()

    def _stream(self, places: list[str]) -> Iterator[tuple[str, bytes]]:
        import ray.data
        from pyarrow.fs import LocalFileSystem

        cores = int(ray.cluster_resources().get("CPU", 1))
        tasks = max(math.ceil(len(places) / PHOTOS_PER_TASK), TASKS_PER_CORE * cores)
        try:
            photos = ray.data.read_binary_files(
                places,
                filesystem=self._storage.filesystem if self._storage else LocalFileSystem(),
                include_paths=True,
                ignore_missing_paths=True,
                override_num_blocks=min(tasks, len(places)),
            )
            # A function, unlike an actor, is fused with the read: no photo crosses the cluster.
            records = photos.map_batches(self._answer, batch_size=None, batch_format="pyarrow")
            batches: Iterable[Any] = records.iter_batches(batch_size=None, batch_format="pyarrow")
            for batch in batches:
                yield from zip(batch["path"].to_pylist(), batch["record"].to_pylist(), strict=True)
        except (ray.exceptions.RayError, ValueError) as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise SnootError(f"the Ray cluster could not do the job: {cause}") from error


def _answer_batch(make: bytes, fingerprint: str, batch: "pyarrow.Table") -> dict[str, Any]:
    identifier = _identifier(make, fingerprint)
    results = (identifier.identify(data.as_py()) for data in batch["bytes"])
    records = [json.dumps(result.to_dict()).encode() for result in results]
    return {"path": batch["path"].to_pylist(), "record": records}


@lru_cache(maxsize=1)
def _identifier(make: bytes, fingerprint: str) -> PhotoIdentifier:
    """One for each worker process."""
    identifier: PhotoIdentifier = pickle.loads(make)()
    if identifier.fingerprint != fingerprint:
        raise SnootError("a worker has another version of snoot, or other models")
    return identifier
