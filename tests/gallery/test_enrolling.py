import shutil
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from snoot import SnootError
from snoot.gallery.details import Details
from snoot.gallery.gathering import gather_offers
from snoot.gallery.offers import Named


def outcomes(enrolment):
    return [photo.outcome for photo in enrolment.photos]


@pytest.fixture
def kennel(tmp_path):
    for name in ("Rex/a.jpg", "Rex/puppy/b.jpg", "Bella/c.jpg", "Bella/d.jpg", "Stray 7.jpg"):
        (tmp_path / "kennel" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "kennel" / name).touch()
    return tmp_path / "kennel"


@pytest.mark.parametrize(
    ("folder", "options", "expected"),
    [
        (".", {}, {"Rex": 2, "Bella": 2, "Stray 7": 1}),
        ("Bella", {}, {"Bella": 2}),
        ("Bella", {"each_photo": True}, {"c": 1, "d": 1}),
        ("Rex", {"details": Details("Max")}, {"Max": 2}),
    ],
)
def test_folders_become_dogs(kennel, folder, options, expected):
    offers = gather_offers([kennel / folder], **options)
    assert {offer.details.name: len(offer.photos) for offer in offers} == expected


def test_a_photo_is_added_once_even_after_it_was_tagged(gallery, faces):
    before = gallery.fingerprint
    tagged = faces["Rex"][0].read_bytes() + b"keywords"
    again = gallery.add([*faces["Rex"][:2], Named("tagged.jpg", tagged)], Details("Rex"))
    assert outcomes(again) == ["already enrolled"] * 3
    assert (again.dog.id, again.new, gallery.fingerprint) == (1, False, before)


def test_a_folder_added_again_finds_its_renamed_dog(gallery, faces):
    gallery.edit(1, name="King")
    again = gallery.add(faces["Rex"][:3], Details("Rex"))
    assert (again.dog.id, again.dog.name, len(again.dog.photos)) == (1, "King", 3)


def test_a_misfiled_photo_does_not_join_two_dogs(gallery, faces):
    added = gallery.add([faces["Rex"][0], faces["stranger"][0]], Details("Pip"))
    assert outcomes(added) == ["already enrolled", "added"]
    assert "Rex" in added.photos[0].reason
    assert (added.new, len(gallery.dog(1).photos)) == (True, 2)


def test_two_dogs_may_share_a_name_and_can_be_merged(gallery, faces):
    gallery.edit(1, place="Pen 1", notes="Shy.")
    second = gallery.add([faces["Rex"][2]], Details("Rex", "A7", place="Pen 2", notes="Chipped."))
    assert (second.new, second.namesakes) == (True, (1,))
    with pytest.raises(SnootError, match="say which"):
        gallery.dog("rex")
    merged = gallery.merge(gallery.dog("id:1").id, gallery.dog("a7").id)
    notes = "Shy.\nChipped.\nAlso enrolled with place Pen 2."
    assert merged.details == Details("Rex", "A7", place="Pen 1", notes=notes)
    assert (len(merged.photos), len(gallery.dogs())) == (3, 3)


def test_only_dogs_are_enrolled(empty, person):
    refused = empty.add([person, Named("broken.jpg", b"junk")], Details("Sam"))
    assert outcomes(refused) == ["skipped", "unreadable"]
    assert refused.dog is None
    assert empty.dogs() == []


def test_location_is_not_kept(empty, faces):
    exif, saved = Image.Exif(), BytesIO()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret-datum"
    Image.open(faces["Rex"][0]).save(saved, "JPEG", exif=exif, comment="secret-comment")
    assert b"secret-datum" in saved.getvalue()
    dog = empty.add([Named("secret-street.jpg", saved.getvalue())], Details("Rex")).dog
    assert not Image.open(BytesIO(empty.picture(dog.photos[0]))).getexif()
    assert b"secret" not in empty.path.read_bytes()


def test_breeds_are_pooled_over_photos(gallery, faces):
    answers = [gallery.spotter.identifier.identify(p).dogs[0].breeds for p in faces["Rex"][:2]]
    best = gallery.dog(1).breeds[0]
    total = sum(g.probability for guesses in answers for g in guesses if g.name == best.name)
    assert best.probability == pytest.approx(total / 2, abs=1e-3)


def test_an_export_is_read_back_whole(gallery, empty, tmp_path):
    gallery.edit(1, name="=../Zoë", number="007", date="2026-02-01", notes='Says "woof";\nshy')
    sheet = gallery.export(tmp_path / "out")
    moved = shutil.move(sheet.parent, tmp_path / "moved") / sheet.name
    list(empty.add_all(gather_offers([moved])))
    for target in (empty, gallery):
        assert not any(added.new for added in target.add_all(gather_offers([moved])))
        assert [len(dog.photos) for dog in target.dogs()] == [2, 2, 2]
    assert [dog.details for dog in empty.dogs()] == [dog.details for dog in gallery.dogs()]
    with pytest.raises(SnootError, match="not an empty folder"):
        gallery.export(moved.parent)
