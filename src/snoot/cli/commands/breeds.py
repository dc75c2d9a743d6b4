"""`snoot breeds`."""

from typing import Annotated, Any

import typer

from snoot.breeds.traits import COATS, LEVELS, SIZES, Vocabulary
from snoot.cli import options
from snoot.cli.console import say


def any_of(words: Vocabulary) -> Any:
    return typer.Option(help=f"Any of: {', '.join(words.words)}.", metavar="WORD,...")


def breeds(
    query: Annotated[str, typer.Argument(help="Part of a name, alias or type.")] = "",
    size: Annotated[list[str] | None, any_of(SIZES)] = None,
    coat: Annotated[list[str] | None, any_of(COATS)] = None,
    grooming: Annotated[list[str] | None, any_of(LEVELS)] = None,
    shedding: Annotated[list[str] | None, any_of(LEVELS)] = None,
    group: Annotated[
        list[str] | None, typer.Option(help="American Kennel Club groups.", metavar="WORD,...")
    ] = None,
    min_weight: Annotated[float | None, typer.Option(min=0, help="In kg.", metavar="KG")] = None,
    max_weight: Annotated[float | None, typer.Option(min=0, help="In kg.", metavar="KG")] = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """List the breeds that snoot knows, and their facts.

    Group, height, weight, grooming and shedding are the American Kennel Club's; size, coat, type
    and aliases are model-labelled.
    """
    from snoot.breeds.filters import filter_breeds

    found = filter_breeds(
        query,
        size=size or (),
        coat=coat or (),
        grooming=grooming or (),
        shedding=shedding or (),
        group=group or (),
        min_weight=min_weight,
        max_weight=max_weight,
    )
    options.write_results(found, form, output, overwrite)
    if not found:
        say("No breed matches.")


def register(app: typer.Typer) -> None:
    app.command()(breeds)
