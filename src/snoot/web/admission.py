"""Bound the uploads that the server holds: how many, how large, and how long they may stall."""

import asyncio
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from snoot.web.rendering import refusal

STALL_SECONDS = 60


@dataclass(slots=True)
class Queue:
    limit: int
    upload_mb: int
    length: int = 0
    """Requests being received, waiting or running. Only the event loop changes it."""


class Admission:
    """Give each POST a place in the queue, or turn it away before its body is read."""

    def __init__(self, app: ASGIApp, queue: Queue) -> None:
        self._queue = queue
        self._most_bytes = queue.upload_mb * 10**6
        # This one counts the bytes of a body that does not declare its length.
        self._app = RequestBodyLimitMiddleware(app, self._most_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        request, queue = Request(scope), self._queue
        if int(request.headers.get("content-length", 0)) > self._most_bytes:
            message = f"the upload is larger than the limit of {queue.upload_mb} MB"
            return await refusal(request, 413, message)(scope, receive, send)
        if queue.length >= queue.limit:
            message = f"{queue.limit} requests are waiting already; try again in a moment"
            return await refusal(request, 503, message, {"Retry-After": "1"})(scope, receive, send)

        # A phone that leaves the Wi-Fi in mid-upload would otherwise keep its place for ever.
        async def receive_in_time() -> Message:
            try:
                async with asyncio.timeout(STALL_SECONDS):
                    return await receive()
            except TimeoutError:
                raise HTTPException(408, "the upload stalled") from None

        queue.length += 1
        try:
            await self._app(scope, receive_in_time, send)
        finally:
            queue.length -= 1
