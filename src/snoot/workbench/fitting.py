"""Fit a linear head to embeddings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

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
