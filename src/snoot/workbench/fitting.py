"""Fit a linear head to embeddings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, logsumexp

from snoot.models.head import Floats, Head

MOST_STEPS = 150


def fit_head(
    features: Floats, targets: Floats, strength: float, weights: Floats | None = None
) -> Head:
    """Logistic regression on standardised features, with a penalty of `strength` on its weights.

    `targets` has a row of probabilities for each photo, which scikit-learn's does not take.
    """
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features), np.float32)])
    shares = np.ones(len(features)) if weights is None else weights
    shares = (shares / shares.sum()).astype(np.float32)[:, None]
    wanted = shares * targets.astype(np.float32)

    def loss_and_gradient(flat: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        weight = flat.reshape(inputs.shape[1], -1).astype(np.float32)
        logs = log_softmax(inputs @ weight, axis=1)
        gradient = inputs.T @ (shares * np.exp(logs) - wanted)
        gradient[:-1] += strength * weight[:-1]
        loss = strength / 2 * np.square(weight[:-1]).sum(dtype=float)
        return loss - (wanted * logs).sum(dtype=float), gradient.ravel().astype(float)

    start = np.zeros(inputs.shape[1] * targets.shape[1])
    options = {"maxiter": MOST_STEPS, "ftol": 1e-5, "maxcor": 6}
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    fitted = fitted.reshape(inputs.shape[1], -1).astype(np.float32)
    weight = fitted[:-1] / spread[:, None]
    return Head(weight, fitted[-1] - mean @ weight)


def best_sharpness(logits: Floats, labels: NDArray[np.intp], offset: Floats | float = 0) -> float:
    """The factor on held-out logits that calibrates them, once `offset` is added to the product.

    As in Platt scaling, the targets leave room for one more mistake than was seen, so that a few
    photos that are all right do not make every answer certain.
    """
    count, classes = logits.shape
    logits = logits - logits.mean(axis=1, keepdims=True)
    doubt = classes / (classes - 1) / (count + 2)
    expected = logits[np.arange(count), labels].mean() * (1 - doubt)

    def loss(log_factor: float) -> float:
        factor = float(np.exp(log_factor))
        return float(logsumexp(factor * logits + offset, axis=1).mean() - factor * expected)

    middle = -np.log(float(logits.std()) + 1e-6)
    found = minimize_scalar(loss, bounds=(middle - 5, middle + 5), options={"xatol": 0.01})
    return float(np.exp(found.x))
