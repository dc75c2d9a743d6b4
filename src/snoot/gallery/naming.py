"""Put enrolled dogs' names into the records of `identify`."""

from dataclasses import replace

from snoot.gallery.gallery import Gallery
from snoot.gallery.sightings import DECODED_SIDE
from snoot.photos.decoding import Source, read_photo
from snoot.records.errors import PhotoError
from snoot.records.results import Result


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
    dogs = []
    for dog, sought in zip(result.dogs, gallery.match_sightings(sightings, 1), strict=True):
        names = [match.dog.name for match in sought.matches if match.likely]
        dogs.append(replace(dog, name=names[0] if names else None))
    return replace(result, subjects=(*dogs, *result.people))
