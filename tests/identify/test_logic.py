from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snoot import Result, SnootError
from snoot.breeds.catalogue import all_breeds
from snoot.breeds.lists import choose_classes
from snoot.identification.detecting import SAME_OVERLAP, distinct
from snoot.identification.regions import Region
from snoot.identification.wording import Describer
from snoot.models.head import softmax

NAMES = [breed.name for breed in all_breeds()]
shares = st.floats(0, 1)
regions = st.builds(
    lambda a, b, c, d: Region(min(a, c), min(b, d), max(a, c), max(b, d)), *[shares] * 4
)
listed = st.sets(st.sampled_from(NAMES), min_size=1)


@given(regions, st.integers(1, 9000), st.integers(1, 9000), shares)
def test_a_box_is_never_empty_or_outside_the_photo(region, width, height, margin):
    box = region.grown(margin).to_box((width, height))
    assert 0 <= box.left < box.right <= width
    assert 0 <= box.top < box.bottom <= height


@given(st.dictionaries(regions, shares, min_size=1))
def test_distinct_keeps_the_best_and_no_repeats(scores):
    kept = distinct(scores)
    assert scores[kept[0]] == max(scores.values())
    assert all(a.overlap(b) <= SAME_OVERLAP for a, b in combinations(kept, 2))


@given(listed, st.integers(1, 300), st.integers(0, 99), st.floats(0, 200))
def test_breeds_are_allowed_ranked_and_survive_a_round_trip(allowed, top, seed, spread):
    logits = np.random.default_rng(seed).normal(0, spread, len(NAMES)).astype(np.float32)
    dog = Describer(NAMES, allowed, top).describe("dog", None, softmax(logits))
    chances = [guess.probability for guess in dog.breeds]
    assert {guess.name for guess in dog.breeds} <= allowed
    assert len(chances) == min(top, len(allowed))
    assert chances == sorted(chances, reverse=True) and sum(chances) < 1.02
    result = Result("a.jpg", (dog,))
    assert Result.from_dict(result.to_dict()) == result


def test_a_dog_between_two_breeds_gets_their_type():
    chances = np.array([name in ("Beagle", "Basset Hound") for name in NAMES], np.float32) / 2
    dog = Describer(NAMES, NAMES, 2).describe("dog", None, chances)
    assert dog.sentence == "a scent hound type: most like Basset Hound 50%, Beagle 50%"


@given(listed, st.sampled_from([str.upper, str.lower, "017.{}".format, '"{}",,'.format]))
def test_a_list_may_spell_breeds_as_folders_and_spreadsheets_do(names, spell):
    lines = ["Breed", "", *(spell(name.replace(" ", "_")) for name in names)]
    assert choose_classes(lines, NAMES) == names


@pytest.mark.parametrize("lines", [[], ["Breeds"], ["Unicorn", "Pug"], ["Pug, Unicorn"]])
def test_an_empty_list_or_an_unknown_breed_is_refused(lines):
    with pytest.raises(SnootError, match=r"names no breed|Unicorn"):
        choose_classes(lines, NAMES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_with_accents_reads_alike_in_each_encoding(tmp_path, encoding):
    path = tmp_path / "breeds.txt"
    path.write_text("Löwchen\nBichon Frisé\n", encoding=encoding)
    assert choose_classes(path, NAMES) == {"Löwchen", "Bichon Frisé"}
