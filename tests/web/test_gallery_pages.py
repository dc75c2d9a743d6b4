import pytest
from PIL import Image, ImageEnhance
from playwright.sync_api import expect

from snoot.gallery.details import Details
from snoot.gallery.gallery import Gallery
from snoot.gallery.offers import Offer

MARKUP = '<b>"Rex" & co</b>'


@pytest.fixture(scope="module")
def pets(data):
    folder = data / "breeds/pets"
    return {breed: sorted((folder / breed).iterdir()) for breed in ("pug", "samoyed", "beagle")}


@pytest.fixture(scope="module")
def gallery_server(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "dogs.db"
    with serve("--gallery", path) as server:
        yield server, Gallery(path)


@pytest.fixture
def gallery(gallery_server, page):
    """Empty, and open in the page."""
    server, gallery = gallery_server
    gallery.remove(*(dog.id for dog in gallery.dogs()))
    page.goto(f"{server.url}/gallery")
    page.on("dialog", lambda dialog: dialog.accept())
    return gallery


@pytest.fixture
def kennel(gallery, pets, page):
    gallery.add(pets["pug"][:1], Details("Otis", status="found", notes="Not good with cats."))
    gallery.add(pets["samoyed"][:1], Details("Snow", status="adoptable", notes="Good with cats."))
    page.reload()
    return gallery


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_dog_is_enrolled_edited_and_removed(gallery, page, pets, photos, check_design):
    expect(page.get_by_text("No dogs yet")).to_be_visible()
    page.get_by_role("link", name="Enrol a dog").click()
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_label("Photos").set_input_files(photos["human"])
    press(page, "Enrol")
    expect(page.get_by_role("alert")).to_contain_text("no dog found")
    assert not gallery.dogs()
    check_design()

    page.get_by_label("Photos").set_input_files([pets["pug"][0], photos["neither"]])
    page.get_by_label("Status").select_option("found")
    page.get_by_label("Date").fill("2026-03-31")
    press(page, "Enrol")
    expect(page.locator("h1")).to_have_text(f"{MARKUP} found")
    expect(page.locator("[data-news]")).to_contain_text(f"{photos['neither'].name}: skipped")
    [dog] = gallery.dogs()
    assert (dog.details, len(dog.photos)) == (Details(MARKUP, status="found", date="2026-03-31"), 1)
    check_design()

    gallery.edit(dog.id, notes="Written by a colleague meanwhile")
    page.get_by_label("Place").fill("Elm Park")
    page.get_by_label("Date").fill("")
    press(page, "Save")
    expect(page.locator("[data-news]")).to_have_text("Saved.")
    assert gallery.dog(dog.id).details == Details(
        MARKUP, status="found", place="Elm Park", notes="Written by a colleague meanwhile"
    )

    page.get_by_label("Place").fill("not saved yet")
    page.get_by_label("More photos").set_input_files(pets["pug"][:2])
    press(page, "Add photos")
    expect(page.locator(".album img")).to_have_count(2)
    expect(page.get_by_label("Place")).to_have_value("not saved yet")
    press(page, "Remove photo 1")
    expect(page.locator(".album img")).to_have_count(1)
    page.reload()
    press(page, "Remove this dog")
    expect(page.get_by_text("No dogs yet")).to_be_visible()
    assert not gallery.dogs()


def test_a_match_stands_beside_the_query(kennel, page, pets, photos, check_design, tmp_path):
    def look_for(photo):
        page.get_by_label("A photo of the dog").set_input_files(photo)
        press(page, "Look for it")

    ImageEnhance.Brightness(Image.open(pets["pug"][0])).enhance(0.9).save(tmp_path / "dusk.jpg")
    page.get_by_role("link", name="Is this dog here?").click()
    look_for(tmp_path / "dusk.jpg")
    expect(page.locator("h2")).to_have_text("Likely Otis")
    check_design()
    query, match = page.locator(".likely img").all()
    assert match.evaluate("image => image.decode().then(() => image.naturalWidth)")
    assert query.bounding_box()["y"] == match.bounding_box()["y"]

    look_for(pets["beagle"][0])
    expect(page.locator("h2")).to_have_text("No likely match")
    look_for(photos["human"])
    expect(page.locator("[data-news]")).to_contain_text("no dog found")


def test_dogs_are_searched_by_details_and_by_photo(kennel, page, pets, check_design):
    names = page.locator(".kennel a")
    expect(names).to_have_text(["Snow", "Otis"])
    page.get_by_text("Search by looks").click()
    check_design()
    page.get_by_label("Looks like this dog").set_input_files(pets["pug"][1])
    expect(names).to_have_text(["Otis", "Snow"])
    page.get_by_label("Staff noted").fill("good with cats")
    expect(names).to_have_text(["Snow"])
    page.get_by_label("Name or number").fill("oti")
    expect(page.locator("#count")).to_have_text("No dog matches")


def test_a_long_list_has_pages(gallery, page):
    blank = [Offer(Details(number=f"A{n}"), [], keep_without_photos=True) for n in range(61)]
    list(gallery.add_all(blank))
    page.reload()
    expect(page.locator(".kennel li")).to_have_count(60)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".kennel a")).to_have_text(["A0"])


def test_a_taken_number_does_not_overwrite_its_dog(gallery_server, gallery, pets):
    gallery.add(pets["pug"][:1], Details("Otis", "A7"))
    form = {"data": {"name": "Snow", "number": "a7"}}
    files = {"photos": pets["samoyed"][0].read_bytes()}
    answer = gallery_server[0].client.post("/gallery/new", files=files, **form)
    assert "belongs to Otis" in answer.json()["error"]
    assert [(dog.name, len(dog.photos)) for dog in gallery.dogs()] == [("Otis", 1)]


def test_records_name_enrolled_dogs(gallery_server, kennel, pets):
    assert gallery_server[0].identify(pets["pug"][0]).json()["subjects"][0]["name"] == "Otis"


def test_what_is_missing_is_said(gallery_server, server):
    assert "--gallery" in server.client.get("/gallery").json()["error"]
    for address in ("/gallery/dogs/99999", f"/gallery/pictures/{10**30}"):
        assert gallery_server[0].client.get(address).status_code == 404
