"""The maths of choosing a perspective, shared by the camera and the tabular strategies."""

import numpy as np


def log_det_gains(precision: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Return what one more look through each perspective adds to log det V (§5.1).

    precision: (d, d), the positive definite V = λI + Σ AᵀA accumulated so far.
    information: (perspective, d, d), each perspective's AᵀA.
    """
    return np.linalg.slogdet(precision + information)[1] - np.linalg.slogdet(precision)[1]


def with_pairs(information: np.ndarray) -> np.ndarray:
    """Extend information about the landmarks to their products, as Theorem 2 demands.

    For Gaussian landmarks, that about the products is the Kronecker square, so a product is known
    only to a view that shows both its factors. The basis counts each product once.
    """
    first, second = np.triu_indices(len(information))
    products = (
        information[np.ix_(first, first)] * information[np.ix_(second, second)]
        + information[np.ix_(first, second)] * information[np.ix_(second, first)]
    )
    norms = np.where(first == second, np.sqrt(2), 1)
    beside = np.zeros((len(information), len(products)))
    return np.block([[information, beside], [beside.T, products / np.outer(norms, norms)]])


def variance_reductions(precision: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Return what one more look through each perspective takes from trace V⁻¹ (appendix J).

    That trace is the summed variance of the least-squares estimate, per unit of noise.
    The arguments are those of `log_det_gains`.
    """
    after = np.linalg.inv(precision + information)
    return np.trace(np.linalg.inv(precision)) - np.trace(after, axis1=-2, axis2=-1)


def cosine_similarities(signatures: np.ndarray) -> np.ndarray:
    """Return the (perspective, perspective) cosines between rows of (perspective, n) signatures.

    An all-zero row has no direction, and is similar to nothing, not even itself.
    """
    norms = np.linalg.norm(signatures, axis=1, keepdims=True)
    directions = signatures / np.where(norms > 0, norms, 1)
    return directions @ directions.T


def correlations(signatures: np.ndarray) -> np.ndarray:
    """Return the Pearson correlations between rows of (perspective, n) signatures.

    A constant row correlates with nothing, not even itself.
    """
    # Subtracting a rounded mean would leave a constant row with a direction made of rounding.
    shifted = np.asarray(signatures, dtype=float) - signatures[:, :1]
    return cosine_similarities(shifted - shifted.mean(axis=1, keepdims=True))


def inverse_similarity_probabilities(similarities: np.ndarray) -> np.ndarray:
    """Return Algorithm 3's chance of choosing each perspective, from a square similarity matrix.

    The score is 1 / Σⱼ |similarity(i, j)|. The paper leaves out j = i, which divides by zero for
    a perspective orthogonal to all others. With it, such a perspective scores 1, and n copies of
    one share that same score. Signs are dropped, as a negated perspective is still a copy.

    A perspective similar to nothing, not even itself, is blank. It is never chosen unless all are.
    """
    totals = np.abs(similarities).sum(axis=1)
    if not totals.any():
        return np.full(len(totals), 1 / len(totals))
    scores = 1 / np.where(totals > 0, totals, np.inf)
    return scores / scores.sum()
