"""`snoot identify`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from snoot.cli import options


class Naming(StrEnum):
    DIGIKAM = "digikam"
    DARKTABLE = "darktable"
    LIGHTROOM = "lightroom"


class Link(StrEnum):
    HARD = "hard"
    SYMBOLIC = "symbolic"


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def _path(kind: str, text: str) -> Any:
    return typer.Option(help=text, metavar=kind)


def identify(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            help="Photos, or folders to search. '-' reads paths from standard input.",
            metavar="PATH",
        ),
    ] = None,
    files_from: Annotated[
        Path | None, _path("FILE", "Read paths from this list, one a line.")
    ] = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    resume: Annotated[
        bool, _flag("--resume", "Finish or update --output, reading only new and changed photos.")
    ] = False,
    top: options.TopOption = 3,
    breeds: options.BreedsOption = None,
    fast: options.FastOption = False,
    model: options.ModelOption = None,
    pipeline: Annotated[
        str | None, _path("NAME", "Run a published pipeline instead: a, b, haar, hog or imagenet.")
    ] = None,
    gallery: Annotated[Path | None, _path("FILE", "Name the dogs that this gallery holds.")] = None,
    annotate: Annotated[Path | None, _path("DIR", "Write copies with boxes and labels.")] = None,
    sort_into: Annotated[
        Path | None, _path("DIR", "Copy dog photos into folders by breed.")
    ] = None,
    link: Annotated[Link | None, typer.Option(help="With --sort-into: link, don't copy.")] = None,
    xmp: Annotated[bool, _flag("--xmp", "Write keywords to XMP sidecars.")] = False,
    xmp_naming: Annotated[
        Naming | None,
        typer.Option(
            help="Name new sidecars photo.jpg.xmp (the default), or for Lightroom, photo.xmp.",
            case_sensitive=False,
        ),
    ] = None,
    embed_keywords: Annotated[
        bool, _flag("--embed-keywords", "Write keywords into the JPEG files themselves.")
    ] = False,
    min_probability: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Tag and sort by breed from this probability, if unsure."),
    ] = None,
    dry_run: Annotated[
        bool, _flag("--dry-run", "Only list the files that would be tagged, sorted or annotated.")
    ] = False,
    ray: Annotated[
        str | None, _path("CLUSTER", "Run on Ray: 'local', 'auto' or a cluster's host:port.")
    ] = None,
) -> None:
    """Find the dogs and people in photos, and name their breeds."""
    from snoot.cli import library
    from snoot.cli.identifying import Settings

    actions = library.choose_actions(
        annotate=annotate,
        sort_into=sort_into,
        link=link,
        sidecars=xmp or xmp_naming is not None,
        short_names=xmp_naming is Naming.LIGHTROOM,
        embed=embed_keywords,
        min_probability=min_probability,
        names=gallery is not None,
        dry_run=dry_run,
    )
    library.identify_library(
        library.gather_paths(paths or [], files_from),
        Settings(top, fast, breeds, model, gallery, pipeline),
        library.Output(output, form, overwrite, resume),
        actions,
        dry_run,
        ray,
    )


def register(app: typer.Typer) -> None:
    app.command()(identify)
