"""Run the application on Uvicorn."""

from contextlib import suppress
from io import StringIO

import segno
import uvicorn
from fastapi import FastAPI

from snoot.web.network import Listener


def qr_code(link: str) -> list[str]:
    """Lines of half-height blocks, to be printed white on black."""
    text = StringIO()
    segno.make_qr(link).terminal(text, border=2, compact=True)
    return text.getvalue().splitlines()


def run(app: FastAPI, listener: Listener) -> None:
    """Serve until Ctrl-C."""
    config = uvicorn.Config(
        app,
        # The access log would hold the token and users' searches.
        access_log=False,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener.socket])
