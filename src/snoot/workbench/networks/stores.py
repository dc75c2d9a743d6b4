"""What the loop draws its batches from: decoded photos on disk, or features in memory."""

from collections.abc import Sequence
from typing import IO, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from snoot.models.cores import ordered_map
from snoot.models.exported import Preprocessing
from snoot.models.head import Floats
from snoot.photos.decoding import read_image
from snoot.records.errors import PhotoError, SnootError
from snoot.workbench.data.dataset import Example, labels_of
from snoot.workbench.networks.augmentation import Augmentation
from snoot.workbench.watching import Watcher

_COPIED_AT_ONCE = 64


class Store(Protocol):
    labels: Tensor

    def inputs(self, rows: Tensor, device: torch.device) -> Tensor: ...


class FeatureStore:
    def __init__(self, features: Floats, examples: Sequence[Example]) -> None:
        self._features = torch.from_numpy(features)
        self.labels = torch.from_numpy(labels_of(examples))

    def inputs(self, rows: Tensor, device: torch.device) -> Tensor:
        return self._features[rows].to(device)


class PixelStore:
    """Each photo is decoded once, into a scratch file, so memory holds one batch."""

    def __init__(
        self,
        file: IO[bytes],
        examples: Sequence[Example],
        preprocessing: Preprocessing,
        watcher: Watcher,
    ) -> None:
        def decode(example: Example) -> NDArray[np.uint8]:
            try:
                return preprocessing.pixels(read_image(example.path, preprocessing.side))
            except PhotoError as error:
                raise SnootError(f"{example.name} changed during the run: {error}") from error

        self._file, self._shape = file, preprocessing.shape
        self.labels = torch.from_numpy(labels_of(examples))
        for pixels in watcher.track(ordered_map(decode, examples), "Decoding", len(examples)):
            file.write(pixels.tobytes())

    def inputs(self, rows: Tensor, device: torch.device) -> Tensor:
        length = int(np.prod(self._shape))
        batch = bytearray()
        for row in rows.tolist():
            self._file.seek(row * length)
            batch += self._file.read(length)
        pixels = torch.frombuffer(batch, dtype=torch.uint8).view(-1, *self._shape)
        return pixels.to(device) / 255

    def add_copies(self, least: int, most: int, augment: Augmentation) -> None:
        """Append some augmented copies of each photo."""
        rows = torch.repeat_interleave(torch.randint(least, most + 1, self.labels.shape))
        for batch in rows.split(_COPIED_AT_ONCE):
            copies = augment(self.inputs(batch, torch.device("cpu"))).clamp(0, 1)
            self._file.seek(0, 2)
            self._file.write((copies * 255).round().byte().numpy().tobytes())
        self.labels = torch.cat([self.labels, self.labels[rows]])
