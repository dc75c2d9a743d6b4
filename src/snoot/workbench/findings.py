"""What the results of inspecting, training, evaluating and comparing have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from snoot.workbench.data.dataset import Dataset, Location


@dataclass(frozen=True, eq=False, repr=False)
class Findings(ABC):
    page: ClassVar[str]
    """The template of its report."""

    dataset: Dataset

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def to_rows(self) -> list[dict[str, Any]]: ...

    @abstractmethod
    def to_lines(self) -> list[str]: ...

    def left_out_rows(self) -> list[dict[str, Any]]:
        return [item._asdict() for item in self.dataset.left_out]

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        from snoot.workbench.reports.pages import render

        return render(self)

    def save_report(self, path: Location, *, overwrite: bool = False) -> None:
        from snoot.workbench.reports.pages import save

        save(self, Path(path), overwrite)

    def __repr__(self) -> str:
        return "\n".join(self.to_lines())
