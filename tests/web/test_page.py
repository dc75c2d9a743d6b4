import csv
import io
import zipfile
from base64 import b64encode

import pytest
from PIL import Image
from playwright.sync_api import expect

from snoot.records.results import CAVEAT, Result

MARKUP = '=<img src=x onerror="alert(1)">&amp; é.webp'

# Raises a paste or drop event that carries one file.
SEND = """([kind, content]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(content), c => c.charCodeAt())], "image.png"));
  document.dispatchEvent(kind === "paste"
    ? new ClipboardEvent(kind, { clipboardData: files })
    : new DragEvent(kind, { dataTransfer: files }));
}"""


@pytest.fixture
def home(page, server):
    page.goto(server.url)
    return page


def add(page, *files):
    before = page.locator("#cards article").count()
    page.set_input_files("#choose", files)
    expect(page.locator("#cards article:not(.waiting)")).to_have_count(before + len(files))
    return page.locator("#cards article")


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).first.click()
    return started.value.path().read_bytes()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def correct(card, label):
    """By keyboard alone."""
    card.get_by_role("button", name="Correct this").press("Enter")
    card.page.keyboard.type(label)
    card.page.keyboard.press("Enter")
    expect(card.get_by_role("button", name="Correct this")).to_be_focused()


def test_each_kind_of_photo_gets_its_answer(home, server, photos, check_design, tmp_path):
    check_design()
    (broken := tmp_path / "broken.jpg").write_text("not a picture")
    cards = add(home, *photos.values(), broken)
    dog, human, neither, heic, scene, failed = cards.all()
    for text in ("Pug", "Toy", "kg"):
        expect(dog).to_contain_text(text)
    expect(dog.locator(".bar")).to_have_count(3)
    expect(human).to_contain_text("dog double")
    expect(neither).to_contain_text("no dog or person")
    assert heic.locator(".picture img").evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )
    expect(failed).to_contain_text("not a photo")
    expect(home.locator("#tally")).to_contain_text("1 not read")
    expect(home.get_by_text(CAVEAT)).to_be_visible()

    subjects = Result.from_dict(server.identify(photos["scene"]).json()).subjects
    expect(scene.locator(".sentence")).to_have_text(
        [f"{subject.sentence}." for subject in subjects], ignore_case=True
    )
    assert len(subjects) > 1
    expect(scene.locator(".close-up")).to_have_count(len(subjects))
    picture = scene.locator(".picture img").bounding_box()
    zoom = picture["width"] / Image.open(photos["scene"]).width
    drawn = scene.locator(".mark rect").evaluate_all(
        "all => all.map(r => r.getBoundingClientRect())"
    )
    assert [(r["left"] - picture["x"], r["bottom"] - picture["y"]) for r in drawn] == [
        pytest.approx((zoom * s.box.left, zoom * s.box.bottom), abs=3) for s in subjects if s.box
    ]
    dog.get_by_role("button", name="Correct this").click()
    check_design()


def test_photos_can_be_pasted_dropped_and_taken(home, photos):
    for kind, photo in (("paste", "dog"), ("drop", "human")):
        home.evaluate(SEND, [kind, b64encode(photos[photo].read_bytes()).decode()])
    expect(home.locator("#tally")).to_have_text("2 photos · 1 dog · 1 person")
    home.get_by_role("button", name="Take a photo").click()
    home.get_by_role("button", name="Take it").click()
    expect(home.locator(".answer .file")).to_have_text(["camera.jpg", "image (2).png", "image.png"])
    home.get_by_role("button", name="Clear").click()
    expect(home.locator("#cards article")).to_have_count(0)


def test_a_dropped_folder_gives_its_photos_by_their_paths(home, photos, tmp_path):
    (folder := tmp_path / "album" / "june").mkdir(parents=True)
    (folder / "walk.webp").write_bytes(photos["dog"].read_bytes())
    (folder / "notes.txt").write_text("sunny")
    dragged = {"items": [], "files": [str(folder.parent)], "dragOperationsMask": 1}
    session = home.context.new_cdp_session(home)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": dragged})
    expect(home.locator(".answer .file")).to_have_text(["album/june/walk.webp"])


def test_results_download_as_the_commands_csv_and_as_a_picture(home, photos, run_snoot):
    dog = photos["dog"]
    add(home, dog)
    printed = run_snoot("identify", dog.name, "--format", "csv", cwd=dog.parent).stdout
    assert rows_of(download(home, "Results (CSV)")) == rows_of(printed.encode())
    picture = Image.open(io.BytesIO(download(home, "Save picture")))
    amber = [n for n, rgb in picture.getcolors(2**24) if rgb[0] > 240 > rgb[1] > 180 > 70 > rgb[2]]
    assert sum(amber) > 500
    assert not picture.getexif()


def test_corrections_download_as_training_data(home, photos, tmp_path):
    dog, _, neither = add(home, photos["dog"], photos["human"], photos["neither"]).all()
    correct(dog, "Puggle, I think")
    correct(neither, "badger")
    expect(dog).to_contain_text("Corrected to Puggle, I think")
    assert rows_of(download(home, "Corrections (CSV)")) == [
        {"file": photos["dog"].name, "label": "Puggle, I think"},
        {"file": photos["neither"].name, "label": "badger"},
    ]
    zipfile.ZipFile(io.BytesIO(download(home, "ZIP"))).extractall(tmp_path)
    first, second = rows_of((tmp_path / "corrections.csv").read_bytes())
    assert (tmp_path / first["file"]).read_bytes() == photos["dog"].read_bytes()
    assert second["label"] == "badger"


def test_names_stay_text(home, photos):
    card = add(
        home, {"name": MARKUP, "mimeType": "image/webp", "buffer": photos["dog"].read_bytes()}
    )
    correct(card, MARKUP)
    expect(card.locator(".file")).to_have_text(MARKUP)
    expect(card.locator("img")).to_have_count(1)
    assert rows_of(download(home, "Results (CSV)"))[0]["file"] == f"'{MARKUP}"
    assert rows_of(download(home, "Corrections (CSV)")) == [
        {"file": f"./{MARKUP}", "label": f"'{MARKUP}"}
    ]


def test_the_page_waits_out_a_full_queue(home, photos):
    full = {"status": 503, "headers": {"Retry-After": "0"}, "json": {"error": "full"}}
    home.route("**/card", lambda route: route.fulfill(**full), times=2)
    expect(add(home, photos["dog"])).to_contain_text("Pug")


def test_breeds_can_be_searched(home, check_design):
    home.get_by_role("link", name="Breeds").click()
    home.wait_for_url("**/breeds")
    home.get_by_role("searchbox").fill("yorkie")
    expect(home.locator("#found h2")).to_have_text(["Yorkshire Terrier"])
    check_design()
    home.get_by_label("Size").select_option("giant")
    expect(home.get_by_role("status")).to_have_text("No breed matches")


def test_the_api_is_described(home, check_design):
    home.get_by_role("link", name="HTTP API").click()
    for text in ("/api/identify", "/api/breeds", "/api/health", "Retry-After", "probability"):
        expect(home.locator("main")).to_contain_text(text)
    check_design()
