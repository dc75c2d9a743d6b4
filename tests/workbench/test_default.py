import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn import metrics as reference

from snoot.models.classifier import Classifier
from snoot.models.encoder import Encoder
from snoot.records.errors import SnootError
from snoot.workbench import metrics
from snoot.workbench.encoders import trainer
from snoot.workbench.encoders.heads import STRENGTHS, Problem
from snoot.workbench.evaluation import evaluate
from snoot.workbench.prediction import embed, predict
from snoot.workbench.training import train


def test_a_second_run_embeds_nothing_even_under_other_names(model, folder, monkeypatch):
    monkeypatch.delattr(Encoder, "embed")
    for photo in list(folder.glob("*/*")):
        photo.rename(photo.with_stem(f"renamed {photo.stem}"))
    assert train(folder).classifier.fingerprint == Classifier.load(model).fingerprint


def test_a_large_folder_tries_its_candidates_on_a_sample(model, dogs, monkeypatch):
    monkeypatch.setattr(trainer, "SAMPLE", 12)
    monkeypatch.setattr(trainer, "SAMPLE_A_CLASS", 2)
    run = train(dogs)
    assert {trial["photos"] for trial in run.classifier.training["candidates"]} == {12}
    assert run.validation.count == 24


def test_one_photo_a_class_is_enough_for_a_doubtful_model(dogs, folder):
    for photo in folder.glob("*/[1-7].png"):
        photo.unlink()
    run = train(folder)
    scored = evaluate(run.classifier, dogs)
    assert run.validation is None
    assert scored.accuracy > 0.7 and scored.probabilities.max() < 0.9


def test_predict_evaluate_and_embed_agree(model, dogs):
    scored = evaluate(model, dogs)
    paths = [example.path for example in scored.examples]
    stated = [record.classes[0].probability for record in predict(model, paths)]
    assert stated == pytest.approx(scored.probabilities.max(axis=1), abs=1e-4)
    (record,) = embed(paths[0], model=model)
    assert scored.classifier.read(record.vector) == pytest.approx(scored.probabilities[0], abs=1e-4)


def test_photos_that_were_trained_on_are_counted_and_can_be_left_out(model, dogs):
    scored = evaluate(model, dogs, split="all")
    assert (scored.count, scored.trained_on) == (36, 24)
    assert "flatters" in repr(scored)
    assert evaluate(model, dogs, split="all", unseen=True).count == 12


@pytest.mark.parametrize(("count", "logistic"), [(150, False), (1500, False), (1500, True)])
def test_the_head_is_calibrated_with_fewer_or_more_photos_than_features(count, logistic):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, count + 4000)
    features = random.normal(size=(3, 200))[labels] * 0.13 + random.normal(size=(len(labels), 200))
    features = (features * 5 + 7).astype(np.float32)
    problem = Problem(np.hsplit(features[:count], 2), labels[:count], 3)
    best = problem.validate(np.arange(count) % 5, STRENGTHS, logistic)
    probabilities = problem.fit(best.strength, best.sharpness, logistic).probabilities(
        features[count:]
    )
    assert metrics.top_accuracy(probabilities, labels[count:], 1) > 0.6
    assert metrics.calibration_error(metrics.reliability(probabilities, labels[count:])) < 0.06


@given(st.integers(0, 10**6))
def test_figures_agree_with_scikit_learn(seed):
    random, every = np.random.default_rng(seed), range(4)
    probabilities, labels = random.dirichlet(np.ones(4), 30), random.integers(0, 4, 30)
    predicted = probabilities.argmax(axis=1)
    ours = [score[2:] for score in metrics.class_scores("abcd", labels, predicted)]
    theirs = reference.precision_recall_fscore_support(labels, predicted, zero_division=0)[:3]
    assert pytest.approx(np.array(theirs)) == np.array(ours).T
    loss = reference.log_loss(labels, probabilities, labels=every)
    assert metrics.losses(probabilities, labels).mean() == pytest.approx(loss)
    top = reference.top_k_accuracy_score(labels, probabilities, k=2, labels=every)
    assert metrics.top_accuracy(probabilities, labels, 2) == top


def test_the_interval_is_wilsons():
    assert metrics.wilson_interval(81, 100) == pytest.approx((0.7222, 0.8749), abs=1e-4)


def rewritten(model, path, change):
    with zipfile.ZipFile(model) as source, zipfile.ZipFile(path, "w") as target:
        manifest = json.loads(source.read("model.json"))
        change(manifest)
        target.writestr("model.json", json.dumps(manifest))
        target.writestr("head.safetensors", source.read("head.safetensors"))
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(version=2), "version 2.*upgrade snoot"),
        (lambda manifest: manifest["classes"].pop(), "damaged"),
        (lambda manifest: manifest["parts"].pop(), "damaged"),
        (lambda manifest: manifest["parts"][0].update(side=10**6), "damaged"),
        (lambda manifest: manifest["parts"][0].update(sha256="0"), "other weights"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(model, tmp_path, change, cause):
    with pytest.raises(SnootError, match=cause):
        loaded = Classifier.load(rewritten(model, tmp_path / "m", change))
        loaded.probabilities(Image.new("RGB", (9, 9)))


def test_a_cut_off_model_is_refused_by_name(model, tmp_path):
    (tmp_path / "cut.snoot").write_bytes(model.read_bytes()[:-100])
    with pytest.raises(SnootError, match=r"cut.snoot: not a model"):
        Classifier.load(tmp_path / "cut.snoot")
