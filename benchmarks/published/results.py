"""One JSON file for each finished run."""

import json
from pathlib import Path

from snoot.records.errors import SnootError
from snoot.records.files import replacing

VERSION = 1
FOLDER = Path(__file__).with_name("results")


def read_result(name, folder=FOLDER):
    """None where the run has not finished."""
    if not (path := folder / f"{name}.json").exists():
        return None
    result = json.loads(path.read_text("utf-8"))
    if result["version"] > VERSION:
        raise SnootError(f"{path}: a result of version {result['version']}; upgrade snoot")
    return result


def write_result(name, result, folder=FOLDER):
    text = json.dumps({"version": VERSION, **result})
    rounded = json.loads(text, parse_float=lambda digits: round(float(digits), 5))
    fields = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items())
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{name}.json") as scratch:
        scratch.write_text("{\n" + ",\n".join(fields) + "\n}\n", "utf-8")
