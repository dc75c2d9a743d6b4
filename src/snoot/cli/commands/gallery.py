"""`snoot gallery`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from snoot.breeds.traits import COATS, SIZES
from snoot.cli import options
from snoot.cli.commands.breeds import any_of
from snoot.cli.console import say, showing_downloads
from snoot.gallery.dates import DateOrder
from snoot.gallery.details import FIELDS, STATUSES, Details
from snoot.outputs.writers import Format
from snoot.records.errors import SnootError

if TYPE_CHECKING:
    from snoot.gallery.gallery import Gallery
    from snoot.gallery.records import Enrolment

commands = typer.Typer(
    help="Enrol individual dogs, and ask which of them a photo shows.", no_args_is_help=True
)


def _text(help_text: str) -> Any:
    return typer.Option(help=help_text, metavar="TEXT")


GalleryPath = Annotated[Path, typer.Argument(help="The gallery's file.", metavar="GALLERY")]
DOG_HELP = "A dog's name, number or id; id:3 means the id alone."
Name = Annotated[str | None, _text("The dog's name. Dogs may share one.")]
Number = Annotated[str | None, _text("Your own number for the dog, which only it has.")]
Status = Annotated[str | None, _text(f"One of: {', '.join(STATUSES.words)}.")]
Place = Annotated[str | None, _text("Where it is, or was last seen.")]
Date = Annotated[str | None, _text("Such as 2026-03-31.")]
Notes = Annotated[str | None, _text("What you know of this dog.")]
Size = Annotated[str | None, _text(f"One of: {', '.join(SIZES.words)}.")]
Coat = Annotated[str | None, _text(f"One of: {', '.join(COATS.words)}.")]
Breed = Annotated[str | None, _text("Its breed, as you describe it.")]
Order = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2026.")]
Statuses = Annotated[list[str] | None, any_of(STATUSES)]


def _open(path: Path, *, networks: bool = False, create: bool = False) -> "Gallery":
    from snoot.gallery.gallery import Gallery

    gallery = Gallery(path, create=create)
    if networks:
        if stale := gallery.stale_photos():
            say(f"snoot's encoder has changed, so {stale:,} photos are being embedded again.")
        with showing_downloads():
            gallery.prepare()
    return gallery


def _refuse_own_file(gallery: Path, output: Path | None) -> None:
    if output and output.resolve() == gallery.resolve():
        raise SnootError(f"{output} is the gallery itself; name another output")


@commands.command()
def add(
    context: typer.Context,
    gallery: GalleryPath,
    paths: Annotated[list[Path], typer.Argument(help="Photos, folders or spreadsheets.")],
    name: Name = None,
    number: Number = None,
    status: Status = None,
    place: Place = None,
    date: Date = None,
    notes: Notes = None,
    size: Size = None,
    coat: Coat = None,
    breed: Breed = None,
    to: Annotated[str | None, typer.Option(help="Add to this dog.", metavar="DOG")] = None,
    which: Annotated[
        int | None, typer.Option(min=1, help="Of a photo's dogs, take this one: 1 is the largest.")
    ] = None,
    each_photo: Annotated[
        bool, typer.Option("--each-photo", help="Each photo in a folder is its own dog.")
    ] = False,
    photos: Annotated[
        Path | None, typer.Option(help="Where a spreadsheet's photos are.", metavar="FOLDER")
    ] = None,
    date_order: Order = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Enrol dogs, and make the gallery if need be.

    A folder of folders is one dog a folder, named after it. A folder of photos is one dog, and so
    is a photo, or a row of a spreadsheet. With --name, --number or --to, all the photos show one
    dog.
    """
    from snoot.cli.progress import showing
    from snoot.cli.running import UNREADABLE, Tally, ending_cleanly, has_screen
    from snoot.gallery.gathering import gather_offers

    _refuse_own_file(gallery, output)
    offers = gather_offers(
        paths,
        Details.parse(context.params, [date_order] if date_order else ()),
        to=None if to is None else _open(gallery).dog(to).id,
        which=which,
        each_photo=each_photo,
        photo_folder=photos,
        date_order=date_order,
    )
    opened, tally = _open(gallery, networks=True, create=True), Tally()
    sentences_shown = output is None and form in (None, Format.TABLE)

    def enrolled() -> Iterator["Enrolment"]:
        for enrolment in opened.add_all(offers, lambda: tally.add(None)):
            for photo in enrolment.photos:
                tally.outcomes[UNREADABLE if photo.outcome == "unreadable" else photo.outcome] += 1
                if photo.reason and not sentences_shown:
                    say(photo.sentence)
            yield enrolment

    total = sum(len(offer.photos) for offer in offers)
    with (
        ending_cleanly(output, tally, " The same command carries on from there."),
        showing(tally.progress, lambda: total, has_screen(output)),
    ):
        options.write_results(enrolled(), form, output, overwrite)
    tally.finish(0)


@commands.command()
def match(
    gallery: GalleryPath,
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders to search.")],
    top: Annotated[int, typer.Option(min=1, help="Matches to give for each dog.")] = 5,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Say which enrolled dog each photo shows, or that none is likely."""
    from snoot.cli.running import run_over_photos
    from snoot.gallery.records import CAVEAT

    _refuse_own_file(gallery, output)
    opened = _open(gallery, networks=True)
    run_over_photos(
        lambda path: opened.match(path, top=top),
        paths,
        form,
        output,
        overwrite,
        outcome=lambda record: record.outcome,
        note=CAVEAT,
    )


@commands.command()
def search(
    gallery: GalleryPath,
    photo: Annotated[Path | None, typer.Argument(help="A photo of a dog that you like.")] = None,
    size: Annotated[list[str] | None, any_of(SIZES)] = None,
    coat: Annotated[list[str] | None, any_of(COATS)] = None,
    breed: Annotated[list[str] | None, _text("A breed or type. Repeat for any of several.")] = None,
    notes: Annotated[list[str] | None, _text("Words that staff noted. Repeat for all.")] = None,
    status: Statuses = None,
    place: Annotated[str, _text("Part of the place.")] = "",
    top: Annotated[
        int | None, typer.Option(min=1, help="Dogs to give. Default: 10 by a photo, or else all.")
    ] = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Find dogs to adopt, by their looks and by what staff noted of each."""
    from snoot.gallery.searching import Wishes

    _refuse_own_file(gallery, output)
    wishes = Wishes(size or (), coat or (), breed or (), status or (), notes or (), place)
    opened = _open(gallery, networks=photo is not None)
    hits = opened.search(wishes, photo=photo, top=top or (10 if photo else None))
    options.write_results(hits, form, output, overwrite)
    say("Looks say nothing of behaviour: read each dog's notes." if hits else "No dog fits.")


@commands.command("list")
def list_dogs(
    gallery: GalleryPath,
    status: Statuses = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """List the enrolled dogs."""
    from snoot.gallery.searching import Wishes

    _refuse_own_file(gallery, output)
    dogs = [hit.dog for hit in _open(gallery).search(Wishes(status=status or ()))]
    options.write_results(dogs, form, output, overwrite)
    if not dogs:
        say("No dogs.")


@commands.command()
def edit(
    context: typer.Context,
    gallery: GalleryPath,
    dog: Annotated[str, typer.Argument(help=DOG_HELP)],
    name: Name = None,
    number: Number = None,
    status: Status = None,
    place: Place = None,
    date: Date = None,
    notes: Notes = None,
    size: Size = None,
    coat: Coat = None,
    breed: Breed = None,
    merge: Annotated[
        str | None, typer.Option(help="Take in another record of the same dog.", metavar="DOG")
    ] = None,
    date_order: Order = None,
    form: options.FormatOption = None,
) -> None:
    """Change a dog's details. Empty text, as in --notes=, clears one."""
    details = Details.parse(context.params, [date_order] if date_order else ())
    changes = {key: getattr(details, key) for key in FIELDS if context.params[key] is not None}
    if not changes and merge is None:
        raise SnootError("say what to change, such as --status home")
    opened = _open(gallery)
    dog_id = opened.dog(dog).id
    if merge is not None:
        opened.merge(dog_id, opened.dog(merge).id)
    options.write_results([opened.edit(dog_id, **changes)], form, None, False)


@commands.command()
def remove(
    gallery: GalleryPath,
    dogs: Annotated[list[str] | None, typer.Argument(help=DOG_HELP)] = None,
    photo: Annotated[
        list[int] | None, typer.Option(help="Remove this photo, and keep its dog.", metavar="ID")
    ] = None,
) -> None:
    """Erase dogs, and their photos, from the gallery. Your own files stay."""
    if not dogs and not photo:
        raise SnootError("name a dog to remove, or a --photo")
    opened = _open(gallery)
    found = {dog.id: dog for dog in map(opened.dog, dogs or ())}
    opened.remove(*found, photos=photo or ())
    for removed in (*(f"photo {n}" for n in photo or ()), *(d.title for d in found.values())):
        say(f"Removed {removed}.")


@commands.command()
def export(
    gallery: GalleryPath,
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
) -> None:
    """Write a spreadsheet, and a folder of pictures for each dog. `add` reads them back."""
    say(f"Wrote {_open(gallery).export(folder)} and a folder for each dog.")


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="gallery")
