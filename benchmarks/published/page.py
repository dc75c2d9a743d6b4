"""Write the table and the curves of docs/baselines.md from the results."""

import re
from io import BytesIO
from pathlib import Path

from PIL import Image

from benchmarks.published.results import read_result
from benchmarks.published.rows import ROWS, SECTIONS
from snoot.records.files import replacing
from snoot.workbench.reports.charts import curves

PAGE = Path(__file__).parents[2] / "docs" / "baselines.md"
PICTURES = PAGE.with_suffix("")


def table():
    lines = ["| row | model | published | here | CPU minutes | command |", "|---" * 6 + "|"]
    for section, rows in SECTIONS.items():
        lines.append(f"| **{section}** |" + " |" * 5)
        for name, row in rows.items():
            if result := read_result(name):
                here, minutes = "; ".join(_scores(result)), f"{result['cpu_seconds'] / 60:.1f}"
            else:
                here, minutes = "not measured" if row.unavailable else "not run", ""
            command = result["command"] if result else row.run.command
            cells = [f"`{name}`", row.title, row.published, here, minutes, f"`{command}`"]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _scores(result):
    for split in ("validation", "test", "folds"):
        if scores := result.get(split):
            text = f"**{scores['accuracy']:.1%}** {split}"
            if "spread" in scores:
                text += f" +/- {100 * scores['spread']:.1f}"
            if "loss" in scores:
                text += f", loss {scores['loss']:.3f}, F1 {scores['f1']:.3f}"
            if outside := scores.get("outside_imagenet"):
                text += f" ({outside['accuracy']:.1%} outside ImageNet)"
            yield text
    if "people" in result:
        people, dogs = result["people"], result["dogs"]
        if dogs["right_breed"]:
            yield f"**{dogs['right_breed'] / dogs['count']:.1%}** of dogs named"
        for key, found in (("human", "a person"), ("dog", "a dog")):
            if people[key] or dogs[key]:
                shares = (photos[key] / photos["count"] for photos in (people, dogs))
                yield "{} in {:.1%} of people, {:.1%} of dogs".format(found, *shares)


def histories():
    results = {name: read_result(name) or {} for name in ROWS}
    return {name: result for name, result in results.items() if result.get("history")}


def pictures():
    return "\n\n".join(
        f"`{name}`, {result['photos']:,} photos an epoch:\n\n"
        f"![Accuracy and loss by epoch for {name}]({PICTURES.name}/{name}.png)"
        for name, result in histories().items()
    )


def filled(text):
    """The page with its generated parts brought up to date."""
    parts = {"table": table(), "curves": pictures()}
    return re.sub(
        r"<!-- generated: (\w+) -->.*?<!-- end -->",
        lambda found: f"<!-- generated: {found[1]} -->\n{parts[found[1]]}\n<!-- end -->",
        text,
        flags=re.DOTALL,
    )


def write_page():
    PICTURES.mkdir(exist_ok=True)
    for name, result in histories().items():
        chart = Image.open(BytesIO(curves([result["history"]], result["kept_epoch"])))
        small = chart.convert("RGB").reduce(2).quantize(64, Image.Quantize.MAXCOVERAGE)
        small.save(PICTURES / f"{name}.png", optimize=True)
    with replacing(PAGE) as scratch:
        scratch.write_text(filled(PAGE.read_text("utf-8")), "utf-8")
