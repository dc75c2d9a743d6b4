"""The `snoot` command. Commands import their work late, so that `--help` is instant."""

import sys
from importlib import import_module

import typer

from snoot.records.errors import SnootError

COMMANDS = ["identify", "serve", "breeds", "gallery", "models"]
COMMANDS += ["inspect", "train", "evaluate", "predict", "compare", "recipes", "embed"]

app = typer.Typer(
    help="Find the dogs and people in photos, and name the breed that each looks like.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in COMMANDS:
    import_module(f"snoot.cli.commands.{_command}").register(app)


def main() -> None:
    try:
        app(prog_name="snoot")
    except (SnootError, OSError) as error:
        from snoot.cli.console import say

        say(f"snoot: {error}")
        sys.exit(2)
