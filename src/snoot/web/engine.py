"""One model for all requests: it loads in the background, and then runs one photo a core."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Depends, HTTPException, Request

from snoot.gallery.gallery import Gallery
from snoot.gallery.naming import with_names
from snoot.identification.identifier import Identifier
from snoot.models.cores import thread_count
from snoot.models.registry import Network
from snoot.models.weights import watchers
from snoot.photos.decoding import Source
from snoot.records.results import Result

Answer = TypeVar("Answer")
State = Literal["loading", "downloading", "ready", "failed"]


class Engine:
    def __init__(self, gallery: Gallery | None = None, **settings: Any) -> None:
        """`settings` are an Identifier's, and the defaults of every request."""
        self.gallery = gallery
        self._default = Identifier(**settings)
        # Making one reads the user's model and list of breeds from disk.
        self._variant = lru_cache(8)(partial(Identifier, **settings))
        self._pool = ThreadPoolExecutor(thread_count(), "snoot-photo")
        self._loaded: Future[str | None] = Future()
        """Resolves to the cause of a failure, or to None."""
        self.download: tuple[Network, int] | None = None
        """The network that is arriving, and how many of its bytes have."""

    def identify(self, source: Source, name: str | None, **changes: Any) -> Result:
        """As the command does. Those `changes` that are not None replace the server's settings."""
        changes = {name: value for name, value in changes.items() if value is not None}
        identifier = self._variant(**changes) if changes else self._default
        result = identifier.identify(source, name)
        return with_names(self.gallery, result, source) if self.gallery else result

    @property
    def error(self) -> str | None:
        return self._loaded.result() if self._loaded.done() else None

    @property
    def state(self) -> State:
        if self._loaded.done():
            return "failed" if self.error else "ready"
        return "downloading" if self.download else "loading"

    def start(self) -> None:
        self._loaded = Future()
        # A running future cannot be cancelled by one of the requests that wait for it.
        self._loaded.set_running_or_notify_cancel()
        # A daemon, so that Ctrl-C need not wait for a download.
        threading.Thread(target=self._load, name="snoot-load", daemon=True).start()

    def stop(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    async def run(self, work: Callable[[], Answer]) -> Answer:
        """Wait for the model and for a free core. A load that failed is tried again."""
        if self.state == "failed":
            self.start()
        if self.state != "ready" and (error := await asyncio.wrap_future(self._loaded)):
            raise HTTPException(503, error, {"Retry-After": "30"})
        return await asyncio.wrap_future(self._pool.submit(work))

    def _load(self) -> None:
        cause = None
        watchers.append(self._watch)
        try:
            self._default.load()
            if self.gallery:
                self.gallery.prepare()
        except Exception as error:  # Whatever it is, the requests that wait must hear of it.
            cause = str(error) or type(error).__name__
        watchers.remove(self._watch)
        self.download = None
        self._loaded.set_result(cause)

    def _watch(self, network: Network, arrived: int) -> None:
        self.download = (network, arrived) if arrived < network.download_bytes else None


async def _engine_of(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


SharedEngine = Annotated[Engine, Depends(_engine_of)]
