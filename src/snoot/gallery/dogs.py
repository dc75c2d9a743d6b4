"""Read and write the rows of dogs, inside a transaction."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection

from snoot.gallery.details import FIELDS, Details
from snoot.gallery.records import Dog
from snoot.records.errors import SnootError
from snoot.records.results import Guess

LARGEST_ID = 2**63 - 1
_COLUMNS = ", ".join(FIELDS)
_PLACES = ", ".join("?" * len(FIELDS))


def select_dogs(sql: Connection, where: str = "1", *values: object) -> list[Dog]:
    rows = sql.execute(
        f"""SELECT dogs.id, photos.id, photos.breeds, {_COLUMNS}
        FROM dogs LEFT JOIN photos ON photos.dog = dogs.id
        WHERE {where} ORDER BY dogs.id, photos.id""",
        values,
    )
    dogs = []
    for dog_id, group in groupby(rows, itemgetter(0)):
        own = list(group)
        photos = {photo: json.loads(breeds) for _, photo, breeds, *_ in own if photo is not None}
        dogs.append(Dog(dog_id, Details(*own[0][3:]), tuple(photos), _pooled([*photos.values()])))
    return dogs


def _pooled(answers: Sequence[Mapping[str, float]]) -> tuple[Guess, ...]:
    """The mean, since a product would count one dog's look-alike photos as separate evidence."""
    total: dict[str, float] = defaultdict(float)
    for answer in answers:
        for breed, probability in answer.items():
            total[breed] += probability
    ranked = sorted(total.items(), key=itemgetter(1), reverse=True)
    return tuple(Guess(breed, round(summed / len(answers), 4)) for breed, summed in ranked)


def get_dog(sql: Connection, dog_id: int) -> Dog:
    found = select_dogs(sql, "dogs.id = ?", dog_id) if 0 < dog_id <= LARGEST_ID else []
    if not found:
        raise SnootError(f"the gallery has no dog with id {dog_id}")
    return found[0]


def find_dog(sql: Connection, reference: str) -> Dog:
    """The one dog with this name, number or id. `id:3` means the id alone."""
    text = Details(name=reference).label
    digits = text.removeprefix("id:")
    dog_id = int(digits) if digits.isdecimal() and int(digits) <= LARGEST_ID else None
    if dog_id is not None and digits != text:
        return get_dog(sql, dog_id)
    found = select_dogs(sql, "dogs.id = ? OR name = ? OR number = ?", dog_id, text, text)
    if not found:
        raise SnootError(f"the gallery has no dog with the name, number or id {reference!r}")
    if len(found) > 1:
        choices = " or ".join(dog.title for dog in found[:10])
        raise SnootError(f"{reference!r} could be {choices}; say which, as id:{found[0].id}")
    return found[0]


def insert_dog(sql: Connection, details: Details) -> int:
    _check(sql, None, details)
    statement = f"INSERT INTO dogs ({_COLUMNS}) VALUES ({_PLACES})"
    return sql.execute(statement, astuple(details)).lastrowid or 0


def update_dog(sql: Connection, dog: Dog, details: Details) -> None:
    if details != dog.details:
        _check(sql, dog.id, details)
        statement = f"UPDATE dogs SET ({_COLUMNS}) = ({_PLACES}) WHERE id = ?"
        sql.execute(statement, (*astuple(details), dog.id))


def _check(sql: Connection, dog_id: int | None, details: Details) -> None:
    if not details.label:
        raise SnootError("a dog needs a name or a number")
    if others := select_dogs(sql, "number = ? AND dogs.id IS NOT ?", details.number, dog_id):
        raise SnootError(f"the number {details.number!r} belongs to {others[0].title}")
