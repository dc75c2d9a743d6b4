import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from snoot.outputs import jpeg
from snoot.outputs.keywords import (
    BREED,
    DOG,
    FIELDS,
    FLAT,
    NAME,
    Tags,
    keywords_for,
    merge,
)
from snoot.outputs.tagging import Tagger
from snoot.outputs.xmp import Packet
from snoot.photos.finding import Shot
from snoot.records.results import Guess, Result, Subject

SUBJECT, TREE, TAGS = "XMP-dc:Subject", "XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList"
KINDS = (DOG, BREED, NAME)


def dog(breed="Beagle", sure=True, family="scent hound", name=None):
    subject = Subject("dog", None, sure, family, (Guess(breed, 0.6),), name)
    return Result("photo", (subject,))


def tag(photo, result=None, raws=(), **options):
    return Tagger(**options).tag(Shot(photo, raws), result or dog())


def flat(sidecar):
    return Packet(sidecar.read_bytes()).tags.fields[FLAT]


def sidecars(folder):
    return sorted(path.name for path in folder.iterdir() if path.suffix.lower() == ".xmp")


def edit(path, *changes):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *changes, path], check=True)


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "photo.jpg")
    return tmp_path / "photo.jpg"


@pytest.fixture
def sidecar(photo):
    return photo.with_name("photo.jpg.xmp")


def test_the_command_tags_dogs_and_reports_a_bad_sidecar(run_snoot, album, exiftool):
    Image.new("RGB", (300, 300), "white").save(album / "blank.png")
    (album / "b.xmp").write_text("<x:xmpmeta")
    originals = {path: path.read_bytes() for path in album.iterdir()}
    done = run_snoot("identify", "--fast", "album", "--xmp", "--min-probability=0", status=1)
    assert "b.xmp: not tagged: its XMP cannot be parsed" in done.stderr
    assert sidecars(album) == ["a.jpg.xmp", "b.xmp", "c.jpg.xmp"]
    assert originals == {path: path.read_bytes() for path in originals}
    tags = exiftool(album / "a.jpg.xmp")
    breed = tags[SUBJECT][1]
    assert breed in done.stdout.splitlines()[0]
    assert (tags[TREE], tags[TAGS]) == (["Dog", f"Dog|{breed}"], ["Dog", f"Dog/{breed}"])


def test_embedding_does_not_make_resume_read_the_photos_again(run_snoot, album, exiftool):
    command = ("identify", "--fast", "album", "--embed-keywords", "--resume", "-o", "out.csv")
    run_snoot(*command)
    assert "Dog" in exiftool(album / "a.jpg")[SUBJECT]
    assert "(3 from the earlier run)" in run_snoot(*command).stderr
    assert not sidecars(album)


@pytest.mark.parametrize(
    ("result", "least", "expected"),
    [
        (dog(), None, ["Dog", "Beagle"]),
        (dog(sure=False), None, ["Dog", "Scent hound type"]),
        (dog(sure=False), 0.5, ["Dog", "Beagle"]),
        (dog(sure=False, family=None), 0.7, ["Dog"]),
        (dog(name='<Zoë> & "co"|a/b,\n犬'), None, ["Dog", "Beagle", '<Zoë> & "co" a b 犬']),
    ],
)
def test_which_keywords(photo, sidecar, result, least, expected):
    tag(photo, result, min_probability=least, names=True)
    assert flat(sidecar) == expected


def test_real_sidecars_keep_everything(data, photo, sidecar, exiftool):
    samples = sorted((data / "formats").glob("xmp-*/*.xmp"))
    assert samples
    for sample in samples:
        shutil.copyfile(sample, sidecar)
        assert [change.problem for change in tag(photo)] == [None]
        before, after = exiftool(sample), exiftool(sidecar)
        assert after[SUBJECT] == [*before.get(SUBJECT, []), "Dog", "Beagle"], sample
        for field, separator in ((TREE, "|"), (TAGS, "/")):
            # A program that reads only this field still sees the user's keywords.
            theirs = before.get(field) or before.get(SUBJECT, [])
            assert set(after[field]) >= {*theirs, "Dog", f"Dog{separator}Beagle"}, sample
        for name in before.keys() - {SUBJECT, TREE, TAGS}:
            assert after[name] == before[name], (sample, name)
        assert tag(photo) == []


def test_only_our_own_keywords_are_replaced(photo, sidecar, exiftool):
    edit(sidecar, "-Subject=Beagle", "-Subject=park")
    tag(photo, dog(name="Rex"), names=True)
    tag(photo, dog("Harrier"))
    assert flat(sidecar) == ["Beagle", "park", "Dog", "Rex", "Harrier"]
    tag(photo, Result("photo"), names=True)
    assert exiftool(sidecar)[TREE] == flat(sidecar) == ["Beagle", "park"]


@pytest.mark.parametrize(
    "changes",
    [
        ["-Subject-=Beagle"],
        ["-Subject-=Dog"],
        ["-HierarchicalSubject-=Dog|Beagle", "-HierarchicalSubject+=Dog|Harrier"],
        ["-Subject=", "-HierarchicalSubject=", "-TagsList="],
    ],
)
def test_a_users_change_stays(photo, sidecar, exiftool, changes):
    tag(photo)
    edit(sidecar, *changes)
    assert tag(photo) == tag(photo, dog("Pug")) == tag(photo, Result("photo")) == []


def test_a_search_and_replace_is_a_correction_that_still_lets_a_name_in(photo, sidecar):
    tag(photo)
    sidecar.write_bytes(sidecar.read_bytes().replace(b"Beagle", b"Harrier"))
    tag(photo, dog(name="Rex"), names=True)
    assert flat(sidecar) == ["Dog", "Harrier", "Rex"]


WORDS = st.sampled_from(["Beagle", "Pug", "Dog", "park", "pug"])


@given(
    st.lists(WORDS, unique_by=str.lower),
    st.lists(st.builds(dog, WORDS, st.booleans(), name=st.none() | WORDS), min_size=1),
)
def test_any_runs_add_nothing_twice_and_can_be_undone(theirs, results):
    tags = Tags({field: [] for field in FIELDS} | {FLAT: theirs})
    for wanted in (keywords_for(result, None) for result in results):
        tags = merge(tags, wanted, KINDS)
        assert merge(tags, wanted, KINDS) == tags
        lowered = [word.lower() for word in tags.fields[FLAT]]
        assert sorted(lowered) == sorted({w.lower() for w in theirs + [k[1][-1] for k in wanted]})
    assert merge(tags, [], KINDS) == Tags(dict.fromkeys(FIELDS, theirs))


@pytest.mark.parametrize(
    ("present", "short_names", "expected"),
    [
        ([], False, ["photo.jpg.xmp"]),
        ([], True, ["photo.xmp"]),
        (["photo.XMP"], False, ["photo.XMP"]),
        (["photo.xmp", "photo.jpg.xmp"], False, ["photo.jpg.xmp", "photo.xmp"]),
        (["photo.xmp", "photo.png"], True, ["photo.jpg.xmp"]),
        (["photo.CR2"], False, ["photo.CR2.xmp", "photo.jpg.xmp"]),
        (["photo.CR2", "photo.png"], True, ["photo.xmp"]),
    ],
)
def test_which_sidecars(photo, present, short_names, expected):
    for name in present:
        photo.with_name(name).touch()
    changes = tag(photo, raws=tuple(photo.parent.glob("*.CR2")), short_names=short_names)
    assert sorted(change.path.name.lower() for change in changes) == [e.lower() for e in expected]
    assert all(flat(photo.with_name(name)) == ["Dog", "Beagle"] for name in expected)


def test_files_that_cannot_take_keywords_are_left_alone(photo, sidecar):
    tag(photo, dog("Pug"))
    ours = sidecar.read_bytes()
    newer = re.sub(rb'(LedgerVersion[^1]*[>"])1', rb"\g<1>2", ours)
    for content, cause in {b"<html/>": "parsed", ours[:300]: "parsed", newer: "newer"}.items():
        sidecar.write_bytes(content)
        assert cause in tag(photo)[0].problem
        assert sidecar.read_bytes() == content
    photo.chmod(0o444)
    assert "read-only" in tag(photo, sidecars=False, embed=True)[0].problem


def test_a_failed_write_leaves_the_old_sidecar(photo, sidecar, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as file:
            file.write(data[:50])
        raise OSError(5, "the drive went away")

    tag(photo, dog("Pug"))
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert tag(photo)[0].problem == "the drive went away"
    assert flat(sidecar) == ["Dog", "Pug"]
    assert sorted(photo.parent.iterdir()) == [photo, sidecar]


@pytest.mark.parametrize("field", ["XMP:Subject", "IPTC:Keywords"])
def test_a_new_sidecar_does_not_hide_the_photos_own_keywords(photo, sidecar, exiftool, field):
    edit(photo, f"-{field}=café", f"-{field}=park")
    tag(photo)
    assert exiftool(sidecar)[TAGS] == ["café", "park", "Dog", "Dog/Beagle"]


@pytest.mark.parametrize(
    "name", ["exif-samples/jpg/xmp/BlueSquare.jpg", "pillow/flower.jpg", "pillow/sugarshack.mpo"]
)
def test_embedding_keeps_the_pictures_and_the_metadata(data, photo, exiftool, name):
    original = data / "formats" / name
    shutil.copyfile(original, photo)
    assert [change.problem for change in tag(photo, sidecars=False, embed=True)] == [None]
    assert tag(photo, sidecars=False, embed=True) == []
    assert photo.read_bytes().endswith(original.read_bytes().partition(b"\xff\xda")[2][-3000:])
    assert frames(photo) == frames(original)
    before, after = exiftool(original), exiftool(photo)
    assert after[SUBJECT] == [*before.get(SUBJECT, []), "Dog", "Beagle"]
    moved = ("MPImageStart", "MPImageLength", "Subject")
    assert all(after[key] == before[key] for key in before if not key.endswith(moved))


def test_extra_pictures_survive_xmp_that_follows_their_index(photo):
    red, blue = Image.new("RGB", (8, 8), "red"), Image.new("RGB", (8, 8), "blue")
    red.save(photo, "MPO", save_all=True, append_images=[blue], xmp=b" " * 20)
    data, pictures = photo.read_bytes(), frames(photo)
    assert data.index(b"MPF\0") < data.index(b"http://ns.adobe.com/xap")
    tag(photo, sidecars=False, embed=True)
    assert b"Beagle" in jpeg.read_xmp(photo.read_bytes())
    assert frames(photo) == pictures


def frames(path):
    with Image.open(path) as image:
        return [frame.tobytes() for frame in ImageSequence.Iterator(image)]
