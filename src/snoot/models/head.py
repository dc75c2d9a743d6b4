"""A linear layer that reads an embedding."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """Any scaling of the features and any temperature are folded into the weights."""

    weight: Floats
    """Features x classes."""
    bias: Floats

    def logits(self, features: Floats) -> Floats:
        if features.ndim > 1:
            return features @ self.weight + self.bias
        # For one photo, BLAS would wake threads that then spin against the other photos' threads.
        return np.asarray(np.einsum("f,fc->c", features, self.weight) + self.bias)

    def probabilities(self, features: Floats) -> Floats:
        return softmax(self.logits(features))

    def scaled(self, factor: float) -> "Head":
        return Head(self.weight * np.float32(factor), self.bias * np.float32(factor))
