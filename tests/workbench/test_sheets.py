import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snoot.outputs.writers import spreadsheet_cell
from snoot.records.errors import SnootError
from snoot.tables.sheets import read_sheet

COLUMNS = {"file": ["path"], "label": ["breed"], "split": []}


def read(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return [(row.line, row["file"], row["label"]) for row in read_sheet(path, COLUMNS, ["split"])]


@pytest.mark.parametrize(
    ("text", "encoding", "line"),
    [
        ("file,label\na.jpg,Löwchen\n", "utf-8", 2),
        ("FILE;Label\r\na.jpg;Löwchen\r\n;\r\n", "utf-8-sig", 2),
        ("Breed\tnotes\tPath\nLöwchen\tsmall, lively\ta.jpg", "utf-16", 2),
        ('sep=,\nOur dogs, 2026\n\n"file", "label"\n\n a.jpg , Löwchen \n', "utf-8", 6),
        ("file,label\rfile,label\ra.jpg,Löwchen,,\r", "utf-8", 3),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text, encoding, line):
    assert read(tmp_path / "a.csv", text, encoding) == [(line, "a.jpg", "Löwchen")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,Pug\n", "no header row"),
        ("file,label,Label\na.jpg,Pug,Boxer\n", "line 1: two columns"),
        ("file,label\na.jpg,Poodle, toy\n", "line 2: more cells"),
        ('file,label\na.jpg,"Pug\nb.jpg,Pug\n', "line 2: a quote is never closed"),
        ('file,label\na.jpg,"Pug\nb.jpg,Pug', "line 2: a quote is never closed"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(SnootError, match=cause):
        read(tmp_path / "a.csv", text)


# Words, since text of punctuation alone gives no clue to its encoding.
cells = st.builds("{}pug{}dog".format, st.sampled_from(["", *"=+-@"]), st.sampled_from(',;"\n\t|'))


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
def test_what_snoot_writes_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([("file", "label"), *(map(spreadsheet_cell, r) for r in rows)])
    assert [(row["file"], row["label"]) for row in read_sheet(path, COLUMNS, ["split"])] == rows
