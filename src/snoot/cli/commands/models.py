"""`snoot models`."""

from typing import Annotated

import typer

from snoot.cli import options
from snoot.cli.console import say, showing_downloads


def list_models(
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Show which networks are cached."""
    from snoot.models.cache import cache_folder
    from snoot.models.inventory import inventory

    options.write_results(inventory(), form, output, overwrite)
    say(f"The cache is {cache_folder()}")


def download(
    names: Annotated[
        list[str] | None, typer.Argument(help="Default: those that `identify` uses.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also those for training and galleries.")
    ] = False,
) -> None:
    """Fetch networks ahead of offline use."""
    from snoot.models.cache import ensure_graph
    from snoot.models.inventory import choose_networks
    from snoot.models.registry import NETWORKS

    networks = choose_networks(NETWORKS if everything else names or [])
    with showing_downloads():
        for network in networks:
            ensure_graph(network)
    say(f"Ready for offline use: {', '.join(network.name for network in networks)}")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="See and fetch the networks that snoot runs.", no_args_is_help=True)
    group.command("list")(list_models)
    group.command()(download)
    app.add_typer(group, name="models")
