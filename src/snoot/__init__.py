"""Find the dogs and people in photos, and name the breed that each looks like."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snoot.gallery.gallery import Gallery as Gallery
    from snoot.identification.identifier import Identifier as Identifier
    from snoot.identification.identifier import identify as identify
    from snoot.models.classifier import Classifier as Classifier
    from snoot.records.errors import SnootError as SnootError
    from snoot.records.results import Box as Box
    from snoot.records.results import Guess as Guess
    from snoot.records.results import Result as Result
    from snoot.records.results import Subject as Subject
    from snoot.workbench.comparison import compare as compare
    from snoot.workbench.evaluation import evaluate as evaluate
    from snoot.workbench.inspection import inspect as inspect
    from snoot.workbench.prediction import embed as embed
    from snoot.workbench.prediction import predict as predict
    from snoot.workbench.training import train as train

# Names load on first use, so that `snoot --help` imports no numerical library.
_HOMES = {
    "Gallery": "gallery.gallery",
    **dict.fromkeys(["Identifier", "identify"], "identification.identifier"),
    "Classifier": "models.classifier",
    "SnootError": "records.errors",
    **dict.fromkeys(["Box", "Guess", "Result", "Subject"], "records.results"),
    "compare": "workbench.comparison",
    "evaluate": "workbench.evaluation",
    "inspect": "workbench.inspection",
    **dict.fromkeys(["embed", "predict"], "workbench.prediction"),
    "train": "workbench.training",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'snoot' has no attribute {name!r}")
    return getattr(import_module(f"snoot.{_HOMES[name]}"), name)
