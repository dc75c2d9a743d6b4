"""Put enrolled dogs' names into the records of `identify`."""

from dataclasses import replace

from snoot.gallery.gallery import Gallery
from snoot.gallery.records import Sought
from snoot.gallery.sightings import DECODED_SIDE
from snoot.photos.decoding import Source, read_photo
from snoot.records.errors import PhotoError
from snoot.records.results import Result

# No one checks a keyword as they would a match, so litter mates this close in score get none.
TOO_CLOSE = 0.05


def fingerprint(gallery: Gallery) -> str:
    """Changes whenever `with_names` may answer differently. Read it after `gallery.prepare()`."""
    return gallery.fingerprint


def with_names(gallery: Gallery, result: Result, source: Source | None = None) -> Result:
    """The same record, with a name on each dog that has a likely match. Thread-safe.

    Given the photo's `source`, it decodes a reduced copy, which is quicker than the record's own.
    """
    if not result.dogs:
        return result
    try:
        if source is None:
            source = result.image() if result.reopen else result.file
        photo = read_photo(source, DECODED_SIDE)
    except PhotoError as error:
        return Result(result.file, error=str(error))
    sightings = [gallery.spotter.sighting(photo, dog) for dog in result.dogs]
    found = gallery.match_sightings(sightings, 2)
    dogs = [replace(dog, name=_name(s)) for dog, s in zip(result.dogs, found, strict=True)]
    return replace(result, subjects=(*dogs, *result.people))


def _name(sought: Sought) -> str | None:
    likely = [match for match in sought.matches if match.likely]
    names = {match.dog.name for match in likely if match.score > likely[0].score - TOO_CLOSE}
    return names.pop() if len(names) == 1 else None
