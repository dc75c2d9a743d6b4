"""The public photos that shipped parts are made from. No `test` folder is named here."""

import os
from pathlib import Path

from snoot.photos.finding import PhotoFinder

DATA = Path(os.environ.get("SNOOT_DATA", Path(__file__).parents[2] / "shared" / "data")).absolute()


def photos(*folders: str) -> list[Path]:
    return list(PhotoFinder(DATA / folder for folder in folders))


def evenly(paths: list[Path], count: int) -> list[Path]:
    return paths[:: max(1, len(paths) // count)][:count]
