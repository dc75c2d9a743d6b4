import csv
import io
import json
import shutil


def test_enrol_then_match(run_snoot, faces, person, tmp_path):
    gallery, kennel = tmp_path / "dogs.db", tmp_path / "kennel"
    for name in ("Rex", "Bella"):
        (kennel / name).mkdir(parents=True)
        shutil.copy(faces[name][0], kennel / name)
    shutil.copy(person, kennel / "Rex" / f"keeper{person.suffix}")
    added = run_snoot("gallery", "add", gallery, kennel, "--status", "found")
    assert f"keeper{person.suffix}: skipped: no dog found" in added.stdout

    queries = (faces["Rex"][1], faces["stranger"][0], person, tmp_path / "absent.jpg")
    done = run_snoot("gallery", "match", gallery, *queries, "--format", "json", status=1)
    rex, stranger, keeper, absent = json.loads(done.stdout)
    assert [(m["name"], m["likely"]) for m in rex["matches"]] == [("Rex", True), ("Bella", False)]
    assert {"id", "score", "box"} <= rex["matches"][0].keys()
    assert [match["likely"] for match in stranger["matches"]] == [False, False]
    assert (keeper["matches"], keeper["error"]) == ([], None)
    assert absent["error"]
    assert "1 with no likely match" in done.stderr


def test_edit_search_remove_list_and_export(run_snoot, gallery, tmp_path):
    def run(command, *arguments, **options):
        return run_snoot("gallery", command, gallery.path, *arguments, **options)

    changes = ("--name", "=King", "--notes", "Good with cats", "--date", "1/2/2026")
    assert "could be" in run("edit", "Rex", *changes, status=2).stderr
    run("edit", "Rex", *changes, "--date-order", "dmy")
    [row] = csv.DictReader(io.StringIO(run("search", "--notes", "cats", "--format", "csv").stdout))
    assert (row["name"], row["date"]) == ("'=King", "2026-02-01")
    run("remove", "Bella", "--photo", "1")
    assert "itself" in run("list", "--output", gallery.path, "--overwrite", status=2).stderr
    listed = json.loads(run("list", "--format", "json").stdout)
    assert [(dog["name"], dog["photos"]) for dog in listed] == [("=King", [2]), ("Moss", [5, 6])]
    run("export", tmp_path / "out")
    assert len(list((tmp_path / "out").rglob("*.jpg"))) == 3
