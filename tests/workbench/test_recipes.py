import pytest

from snoot.records.errors import SnootError
from snoot.workbench.comparison import ready_recipes
from snoot.workbench.recipe import load_recipe, parse_settings


def test_a_recipe_builds_on_another_and_takes_typed_settings(tmp_path):
    (tmp_path / "a.toml").write_text('base = "scratch"\npatience = 2\noptions.widths = [8]')
    (tmp_path / "b.toml").write_text('base = "a.toml"\narchitecture = "mine.py:body"', "utf-16")
    typed = ["options.dropout=0.3", "rate = 1e-4", "augment=flip, crop", "patience=none"]
    recipe = load_recipe(tmp_path / "b.toml", parse_settings([*typed, "optimiser=sgd"]))
    assert (recipe.name, recipe.side, recipe.rate, recipe.patience) == ("b", 64, 1e-4, None)
    assert recipe.options == {"widths": [8], "dropout": 0.3}
    assert (recipe.augment, recipe.optimiser) == (("flip", "crop"), "sgd")
    assert recipe.architecture == f"{tmp_path / 'mine.py'}:body"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('base = "scratch"\nepoch = 3', "epoch: no such setting"),
        ('base = "scratch"\nepochs = 0', "epochs: should be greater"),
        ('base = "scratch"\nfrozen = true', "takes no augmentation"),
        ("epochs = 3", "no architecture takes no epochs"),
        ('base = "nothing"', "unknown recipe 'nothing'.*default"),
        ('base = "r.toml"', "each other's base"),
        ("version = 2", "upgrade snoot"),
        ("epochs = ", r"r\.toml: .*"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(SnootError, match=cause):
        load_recipe(tmp_path / "r.toml")


def test_a_comparisons_settings_go_to_the_recipes_that_take_them():
    default, scratch = ready_recipes(["default", "scratch"], {"epochs": 2, "strength": 3})
    assert (default.strength, scratch.epochs, scratch.strength) == (3, 2, None)
    with pytest.raises(SnootError, match="takes no epochs"):
        ready_recipes(["default"], {"epochs": 2})
