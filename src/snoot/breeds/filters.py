"""Choose breeds by their physical facts."""

from collections.abc import Collection

from snoot.breeds.catalogue import Breed, all_breeds, search_breeds
from snoot.breeds.traits import COATS, LEVELS, SIZES, Vocabulary
from snoot.records.errors import SnootError


def filter_breeds(
    query: str = "",
    *,
    size: Collection[str] = (),
    coat: Collection[str] = (),
    grooming: Collection[str] = (),
    shedding: Collection[str] = (),
    group: Collection[str] = (),
    min_weight: float | None = None,
    max_weight: float | None = None,
) -> list[Breed]:
    """The breeds that pass every filter, by any of its values. An unknown fact passes none.

    A breed passes the weights, in kg, if its own range reaches into theirs.
    """
    if min_weight is not None and max_weight is not None and min_weight > max_weight:
        raise SnootError(f"the least weight, {min_weight:g}, is above the most, {max_weight:g}")
    groups = sorted({breed.group for breed in all_breeds() if breed.group})
    group_words = Vocabulary("group", {name: f"{name} group" for name in groups})
    wanted = [
        chosen(words, values)
        for words, values in (
            (SIZES, size),
            (COATS, coat),
            (LEVELS, grooming),
            (LEVELS, shedding),
            (group_words, group),
        )
    ]

    def passes(b: Breed) -> bool:
        facts = (b.sizes, b.coats, [_level(b.grooming)], [_level(b.shedding)], [b.group])
        return (
            all(not want or want.intersection(has) for want, has in zip(wanted, facts, strict=True))
            and (min_weight is None or (b.max_weight_kg or -1) >= min_weight)
            and (max_weight is None or (b.min_weight_kg or float("inf")) <= max_weight)
        )

    return list(filter(passes, search_breeds(query)))


def chosen(words: Vocabulary, values: Collection[str]) -> set[str]:
    """The words meant by one value or several, each of which may be a list with commas."""
    text = values if isinstance(values, str) else ",".join(values)
    return {words.parse(value) for value in text.split(",") if value.strip()}


def _level(score: float | None) -> str | None:
    if score is None:
        return None
    return "low" if score < 0.3 else "medium" if score < 0.7 else "high"
