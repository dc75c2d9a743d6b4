"""`snoot serve`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from snoot.cli import options
from snoot.cli.console import say


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    network: Annotated[
        bool, typer.Option("--network", help="Serve other devices too, behind a token.")
    ] = False,
    host: Annotated[
        str | None,
        typer.Option(
            help="Listen on this address; any but loopback needs the token.", metavar="IP"
        ),
    ] = None,
    gallery: Annotated[
        Path | None, typer.Option(help="Add this gallery's pages; made if new.", metavar="FILE")
    ] = None,
    browser: Annotated[
        bool | None,
        typer.Option("--open/--no-open", help="Open the page. Default: when run in a terminal."),
    ] = None,
    top: options.TopOption = 3,
    breeds: options.BreedsOption = None,
    fast: options.FastOption = False,
    model: options.ModelOption = None,
    queue: Annotated[int, typer.Option(min=1, help="Requests that may wait at once.")] = 128,
    max_upload: Annotated[
        int, typer.Option(min=1, help="The largest request.", metavar="MB")
    ] = 150,
) -> None:
    """Run the web app and the HTTP API."""
    import webbrowser

    from snoot.gallery.gallery import Gallery
    from snoot.web.admission import Queue
    from snoot.web.app import create_app
    from snoot.web.engine import Engine
    from snoot.web.network import listen
    from snoot.web.server import qr_code, run

    if gallery and not gallery.exists():
        say(f"Starting a new gallery in {gallery}")
    dogs = Gallery(gallery, create=True) if gallery else None
    engine = Engine(dogs, top=top, breeds=breeds, fast=fast, model=model)
    address = host or ("0.0.0.0" if network else "127.0.0.1")
    listener = listen(address, port, os.environ.get("SNOOT_TOKEN") or None)
    app = create_app(engine, listener.access, Queue(queue, max_upload))

    say(f"snoot is at {listener.link} (Ctrl-C stops it)")
    if links := listener.network_links:
        say(f"On another device, scan the code or open {' or '.join(links)}")
        for line in qr_code(links[0]):
            typer.secho(line, fg="bright_white", bg="black", err=True)
        say("Anyone with the link can use snoot, and traffic is not encrypted: trust the network.")
    elif network:
        say("No address on a network was found, so other devices cannot reach snoot.")
    if sys.stderr.isatty() if browser is None else browser:
        webbrowser.open(listener.link)
    run(app, listener)


def register(app: typer.Typer) -> None:
    app.command()(serve)
