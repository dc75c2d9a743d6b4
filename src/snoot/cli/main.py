"""The `snoot` command. Commands import their work late, so that `--help` is instant."""

import pkgutil
import sys
from importlib import import_module

import typer

from snoot.cli import commands
from snoot.records.errors import SnootError

app = typer.Typer(
    help="Find the dogs and people in photos, and name the breed that each looks like.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}").register(app)


def main() -> None:
    try:
        app(prog_name="snoot")
    except (SnootError, OSError) as error:
        from snoot.cli.console import say

        say(f"snoot: {error}")
        sys.exit(2)
