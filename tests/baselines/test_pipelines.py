import json

import pytest
from PIL import Image

from snoot import SnootError
from snoot.baselines.pipelines import Pipeline


@pytest.fixture(scope="module")
def beagle(dog_images):
    return next((dog_images / "test" / "016.Beagle").iterdir())


@pytest.mark.parametrize("name", ["haar", "hog"])
def test_a_face_detector_boxes_each_face_largest_first(name, portraits):
    pair = Image.new("RGB", (650, 400))
    pair.paste(Image.open(portraits[0]).resize((250, 250)))
    pair.paste(Image.open(portraits[1]).resize((400, 400)), (250, 0))
    large, small = Pipeline(name).identify(pair).people
    assert large.box.left < 450 < large.box.right
    assert small.box.left < 125 < small.box.right
    assert Pipeline(name).identify(Image.new("RGB", (1, 1))).verdict == "neither"


def test_imagenet_finds_dogs_and_not_people(beagle, portraits):
    verdicts = [Pipeline("imagenet").identify(photo).verdict for photo in (beagle, portraits[0])]
    assert verdicts == ["dog", "neither"]


@pytest.mark.parametrize(("name", "human_breeds"), [("a", 2), ("b", 0)])
def test_a_pipeline_names_a_dog_and_only_a_names_a_person(
    name, human_breeds, resnet50, beagle, portraits
):
    pipeline = Pipeline(name, model=resnet50)
    (dog,) = pipeline.identify(beagle).subjects
    assert (dog.kind, dog.breeds[0].name) == ("dog", "Beagle")
    (person,) = pipeline.identify(portraits[0]).subjects
    assert (person.kind, len(person.breeds)) == ("human", human_breeds)
    assert pipeline.identify(Image.new("RGB", (99, 99), "blue")).verdict == "neither"


def test_a_looks_for_a_face_first_and_b_for_a_dog(resnet50, beagle, portraits):
    both = Image.open(beagle).convert("RGB").resize((700, 700))
    both.paste(Image.open(portraits[0]).resize((200, 200)))
    assert Pipeline("hog").identify(both).people
    assert [Pipeline(name, model=resnet50).identify(both).verdict for name in "ab"] == [
        "human",
        "dog",
    ]


def test_a_list_of_breeds_narrows_the_answer_and_changes_the_fingerprint(resnet50, beagle):
    narrow = Pipeline("b", model=resnet50, breeds=["pomeranian"])
    assert [guess.name for guess in narrow.identify(beagle).dogs[0].breeds] == ["Pomeranian"]
    assert narrow.fingerprint != Pipeline("b", model=resnet50).fingerprint


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("c", {}, "choose from a, b, haar"),
        ("b", {}, "--recipe xception"),
        ("haar", {"breeds": ["pug"]}, "names no breeds"),
    ],
)
def test_a_wrong_choice_is_explained(name, options, message):
    with pytest.raises(SnootError, match=message):
        Pipeline(name, **options)


def test_the_command_gives_the_usual_record_and_goes_past_a_bad_file(
    run_snoot, portraits, tmp_path
):
    (broken := tmp_path / "broken.jpg").write_text("no photo")
    command = ("identify", "--pipeline", "haar", broken, portraits[0])
    bad, good = json.loads(run_snoot(*command, "--format", "json", status=1).stdout)
    assert (bad["verdict"], bad["subjects"]) == (None, [])
    assert (good["verdict"], good["subjects"][0]["breeds"]) == ("human", [])
    assert f"{portraits[0]}: a person\n" in run_snoot(*command, status=1).stdout
