import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snoot import SnootError
from snoot.gallery.dates import DateOrder, parse_date
from snoot.gallery.details import Details
from snoot.gallery.gathering import gather_offers


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "dogs.csv").write_text(text, encoding)
        return gather_offers([tmp_path / "dogs.csv"], **options)

    return read


def test_a_shelters_own_spellings(read):
    offers = read(
        "Intake, March\n\nAnimal ID;Dog Name;STATUS;Kennel;Intake Date;Size;Comments\n"
        "007;Zoë ;Available;Pen 1;31.03.2026;Small (0-25 lb);Shy\n;;;;;;\n"
        "008;;stray;-;01.02.2026;N/A;\n",
        "utf-16",
    )
    assert [offer.details for offer in offers] == [
        Details("Zoë", "007", "adoptable", "Pen 1", "2026-03-31", "Shy", "small"),
        Details(None, "008", "found", date="2026-02-01"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,date\nRex,01/02/2026\n", "line 2: the date '01/02/2026' could be"),
        ("name,date\nRex,March 2026\n", "line 2: cannot read the date"),
        ("name,status\nRex,lost\nMax,asleep\n", "line 3: unknown status 'asleep'"),
        ("name,status\nRex,lost\n,lost\n", "line 3: this dog has neither"),
        ("name,id\nRex,1\nMax,1\n", "line 3: the number '1' is on both"),
        ("status\nlost\n", "list them under 'name'"),
    ],
)
def test_a_fault_names_its_line(read, text, message):
    with pytest.raises(SnootError, match=message):
        read(text)


def test_photos_are_listed_or_found_by_number_or_name(read, tmp_path):
    for name in ("rex/1.jpg", "A2.JPG", "more/x, y.jpg", "more/z.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    offers = read('name,id,photos\nRex,A1,\nMax,A2,\nMax,A3,"more\\x, y.jpg; more/z.jpg"\n')
    names = [[photo.name for photo in offer.photos] for offer in offers]
    assert names == [["1.jpg"], ["A2.JPG"], ["x, y.jpg", "z.jpg"]]
    with pytest.raises(SnootError, match="2 rows are named 'Rex'"):
        read("name\nRex\nRex\n")


def test_importing_again_updates_and_never_doubles(read, empty):
    list(empty.add_all(read("name,id,status,notes\nRex,A1,found,Shy\nMax,,lost,\nMax,,lost,\n")))
    list(empty.add_all(read("name,id,status,notes\nKing,a1,home,\nMax,,lost,\nMax,,lost,\n")))
    assert [dog.details for dog in empty.dogs()] == [
        Details("King", "a1", "home", notes="Shy"),
        *[Details("Max", status="lost")] * 2,
    ]


DAYS = st.dates(datetime.date(1995, 1, 1), datetime.date(2040, 1, 1))


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%Y/%m/%d 14:05", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]))
def test_a_plain_date_needs_no_order(day, spelling):
    assert parse_date(day.strftime(spelling)) == day


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%m/%d/%y", "%m-%d-%Y", "%d. %m. %Y"]))
def test_a_numeric_date_is_read_rightly_or_refused(day, spelling):
    text = day.strftime(spelling)
    assert parse_date(text, [DateOrder.DMY if spelling[1] == "d" else DateOrder.MDY]) == day
    if day.day > 12 or day.day == day.month:
        assert parse_date(text) == day
    else:
        with pytest.raises(SnootError, match="could be"):
            parse_date(text)


def test_a_spreadsheets_day_number():
    assert parse_date("45292") == datetime.date(2024, 1, 1)
