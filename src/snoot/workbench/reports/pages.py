"""Fill a report's template."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from snoot.models.archive import check_target
from snoot.records.files import replacing
from snoot.workbench.data.splits import even_sample
from snoot.workbench.reports import charts, matrix, pictures

if TYPE_CHECKING:
    from snoot.workbench.findings import Findings

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    png=lambda content: f"data:image/png;base64,{b64encode(content).decode()}",
    jpeg=lambda content: f"data:image/jpeg;base64,{b64encode(content).decode()}",
    percent="{:.1%}".format,
    number="{:,}".format,
    fixed="{:.3f}".format,
)
_templates.globals.update(
    charts=charts,
    pictures=pictures,
    confusion_matrix=matrix.confusion_matrix,
    even_sample=even_sample,
)


def render(findings: "Findings") -> str:
    # The data's last name alone, since a report is for sharing.
    source = Path(findings.dataset.source).absolute().name
    return _templates.get_template(f"{findings.page}.html").render(it=findings, source=source)


def save(findings: "Findings", path: Path, overwrite: bool) -> None:
    check_target(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(render(findings), encoding="utf-8", errors="backslashreplace")
