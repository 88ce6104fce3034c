"""Places in the plane for rows of length 1."""

import numpy as np

from w2v._support.arrays import Floats
from w2v.analysis.bootstrap import Values
from w2v.analysis.linear import mean_of, principal_axes

_FEWEST_FOR_TSNE = 15
_MOST_FOR_EXACT_TSNE = 300


def by_variance(units: Floats) -> Values:
    """PCA, (n, 2). It is linear, so offsets that are parallel stay so."""
    mean = mean_of(units)
    places = (units - mean) @ principal_axes(units, mean).directions[:, :2]
    return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))


def by_neighbours(units: Floats, perplexity: float, seed: int) -> tuple[Values, str]:
    """t-SNE, which keeps neighbours together but not distances; and the method's name."""
    from sklearn.manifold import TSNE

    start = by_variance(units)
    if len(units) < _FEWEST_FOR_TSNE or units.shape[1] <= 2 or start[:, 1].std() < 1e-6:
        return start, "PCA"
    tsne = TSNE(
        perplexity=min(perplexity, (len(units) - 1) / 2),
        init=start * (1e-4 / start[:, 0].std()),
        method="exact" if len(units) <= _MOST_FOR_EXACT_TSNE else "barnes_hut",
        early_exaggeration=4 if len(units) <= _MOST_FOR_EXACT_TSNE else 12,
        max_iter=750,
        random_state=seed,
    )
    return tsne.fit_transform(units).astype(np.float64), "t-SNE"
