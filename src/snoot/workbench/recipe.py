"""A recipe: a small TOML declaration of how to train."""

import runpy
import tomllib
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from snoot.models.exported import LARGEST_SIDE, Preprocessing, Resample
from snoot.records.errors import SnootError
from snoot.tables.text import read_text

VERSION = 1
DEFAULT = "default"
MOST_BASES = 20
_FOR_ALL = ("name", "version", "summary", "seed", "test", "validation")
_FOR_ENCODERS = ("encoders", "strength")

Share = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=1)]


class Recipe(BaseModel):
    """docs/recipes.md describes each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    version: int = VERSION
    summary: str = ""
    trainer: str = ""
    """`module:function`, from a Job to a Trained. By default it follows from `architecture`."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    test: Share = 0
    validation: Share = 0

    encoders: tuple[str, ...] = ()
    strength: Annotated[float, Field(gt=0)] | None = None

    architecture: str = ""
    """`timm:NAME`, or `module:function` from the input's shape and `options` to a module that
    turns pixels (0 to 1) into one vector a photo. The last dense layer is added to it."""
    options: dict[str, Any] = {}
    pretrained: bool = False
    frozen: bool = False
    frozen_share: Share = 0
    """Of the body's weights, counted from its input, that are not trained."""
    init: Literal["default", "glorot"] = "default"
    side: Annotated[int, Field(ge=1, le=LARGEST_SIDE)] = 224
    grey: bool = False
    resample: Resample = "bicubic"

    augment: tuple[str, ...] = ()
    copies: tuple[Count, Count] | None = None
    """Add from the first to the second number of augmented copies of each photo, once."""
    mixup: Annotated[float, Field(ge=0)] = 0
    balance: bool = False

    epochs: Count = 10
    batch: Count = 32
    loss: Literal["cross-entropy", "binary", "focal"] = "cross-entropy"
    smoothing: Share = 0
    optimiser: str = "adamw"
    optimiser_options: dict[str, Any] = {}
    rate: Annotated[float, Field(gt=0)] = 1e-3
    head_rate: Annotated[float, Field(gt=0)] | None = None
    weight_decay: Annotated[float, Field(ge=0)] = 0
    schedule: Literal["constant", "cosine"] = "constant"
    warmup: Share = 0
    keep: Literal["lowest-loss", "best-accuracy", "last"] = "lowest-loss"
    patience: Count | None = None
    calibrate: bool = True
    precision: Literal["float32", "mixed"] = "float32"
    device: str = "auto"

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.frozen and (self.augment or self.mixup):
            raise ValueError("a frozen network sees each photo once, so it takes no augmentation")
        if self.copies and not (self.augment and self.copies[0] <= self.copies[1]):
            raise ValueError("copies needs augment, and the least number before the most")
        if idle := sorted(name for name in self.model_fields_set if not self.takes(name)):
            kind = "an architecture" if self.architecture else "no architecture"
            raise ValueError(f"a recipe with {kind} takes no {', '.join(idle)}")
        return self

    def takes(self, setting: str) -> bool:
        """Whether the setting has any effect on this kind of recipe."""
        if self.trainer or setting in _FOR_ALL:
            return True
        return bool(self.architecture) != (setting in _FOR_ENCODERS)

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(self.side, self.grey, self.resample)

    def changed(self, settings: Mapping[str, Any]) -> "Recipe":
        """A copy with other settings. Tables such as `options` are merged key by key."""
        return _checked(_merged(self.model_dump(exclude_unset=True), settings), self.name)

    def to_dict(self) -> dict[str, Any]:
        settings = self.model_dump(mode="json", exclude_unset=True, exclude={"name", "summary"})
        extra = "train" if self.architecture else None
        return {"name": self.name, "summary": self.summary, "extra": extra, "settings": settings}

    def to_rows(self) -> list[dict[str, Any]]:
        return [{key: value for key, value in self.to_dict().items() if key != "settings"}]

    def to_lines(self) -> list[str]:
        return [f"{self.name:<18}{self.summary}{' [train extra]' if self.architecture else ''}"]


def recipe_files() -> dict[str, Path]:
    """The `recipes` folder of any of snoot's packages may add some, and none is imported."""
    paths = sorted(Path(__file__).parents[1].glob("*/recipes/*.toml"), key=lambda path: path.stem)
    return {path.stem: path for path in sorted(paths, key=lambda path: path.stem != DEFAULT)}


def list_recipes() -> list[Recipe]:
    return [load_recipe(name) for name in recipe_files()]


def load_recipe(
    recipe: str | Path | Recipe = DEFAULT, settings: Mapping[str, Any] | None = None
) -> Recipe:
    """A recipe by name or from a TOML file, with some settings changed."""
    if not isinstance(recipe, Recipe):
        recipe = _checked(_read(str(recipe), Path(), 0), str(recipe))
    return recipe.changed(settings) if settings else recipe


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """`epochs=20` or `options.dropout=0.3`, as typed on a command line. Text needs no quotes."""
    settings: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise SnootError(f"{assignment!r}: write a setting as NAME=VALUE, such as epochs=20")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = None if text == "none" else text
        if key in ("augment", "encoders") and not isinstance(value, list):
            value = [word.strip() for word in (value or "").strip("[]").split(",") if word]
        for name in reversed(key.split(".")):
            value = {name: value}
        settings = _merged(settings, value)
    return settings


def resolve(reference: str) -> Callable[..., Any]:
    """The function that `package.module:function` or `file.py:function` names."""
    home, _, name = reference.rpartition(":")
    if not home:
        raise SnootError(f"{reference!r}: write module:function, or file.py:function")
    try:
        names = runpy.run_path(home) if home.endswith(".py") else vars(import_module(home))
    except (ImportError, OSError, SyntaxError) as error:
        raise SnootError(f"cannot load {reference}: {error}") from error
    if not callable(function := names.get(name)):
        raise SnootError(f"{home} has no function {name!r}")
    return cast("Callable[..., Any]", function)


def _read(name: str, folder: Path, depth: int) -> dict[str, Any]:
    path = folder / name if name.lower().endswith(".toml") else recipe_files().get(name.lower())
    if path is None:
        known = ", ".join(recipe_files())
        raise SnootError(f"unknown recipe {name!r}; name a .toml file or one of {known}")
    if depth > MOST_BASES:
        raise SnootError(f"{path}: recipes are each other's base, or over {MOST_BASES} deep")
    try:
        settings = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SnootError(f"{path}: {error}") from error
    if isinstance(version := settings.get("version"), int) and version > VERSION:
        raise SnootError(f"{path}: a recipe of version {version}; upgrade snoot")
    for key in {"trainer", "architecture", "optimiser", "augment"}.intersection(settings):
        settings[key] = _beside(path.parent, settings[key])
    base = _read(str(settings.pop("base")), path.parent, depth + 1) if "base" in settings else {}
    return _merged(base | {"name": path.stem, "summary": ""}, settings)


def _beside(folder: Path, reference: Any) -> Any:
    """A recipe's `file.py:function` is found from the recipe's folder."""
    if isinstance(reference, list):
        return [_beside(folder, item) for item in reference]
    return (
        str(folder / reference) if isinstance(reference, str) and ".py:" in reference else reference
    )


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if nested else value
    return merged


def _checked(settings: Mapping[str, Any], name: str) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        faults = [
            ": ".join([*map(str, fault["loc"][:1]), _plain(fault["type"], fault["msg"])])
            for fault in error.errors()
        ]
        raise SnootError(f"recipe {name}: {'; '.join(faults)}") from error


def _plain(kind: str, message: str) -> str:
    if kind == "extra_forbidden":
        return "no such setting"
    return message.removeprefix("Value error, ").replace("Input should", "should")
