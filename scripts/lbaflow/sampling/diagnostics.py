"""Rank-normalised split R-hat and effective sample sizes (Vehtari et al., 2021), for many quantities at once.

Each takes draws (chain, draw, quantity). They give ArviZ's numbers, but fast enough to decide when to stop a fit
that itself takes a fraction of a second. A quantity that never varies has R-hat 1 and the size of its sample.
"""

from collections.abc import Callable
from functools import lru_cache, wraps

import numpy as np
from scipy import fft
from scipy.special import ndtri

from lbaflow.simd.arrays import Floats

# Numbers worked on at once: this bounds the memory, and stays in the cache.
_BLOCK = 2**17


def _by_quantity(statistic: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    """Feed `statistic` blocks of (quantity, chain, draw)."""

    @wraps(statistic)
    def over_blocks(draws: Floats) -> Floats:
        width = max(1, _BLOCK // (draws.shape[0] * draws.shape[1]))
        blocks = (draws[:, :, start : start + width] for start in range(0, draws.shape[2], width))
        with np.errstate(divide="ignore", invalid="ignore"):
            results = [statistic(np.ascontiguousarray(block.transpose(2, 0, 1), float)) for block in blocks]
        return np.concatenate([np.empty(0), *results])

    return over_blocks


def _split(draws: Floats) -> Floats:
    half = draws.shape[2] // 2
    return np.concatenate([draws[:, :, :half], draws[:, :, -half:]], axis=1)


@lru_cache(maxsize=2)
def _scores_of_half_ranks(size: int) -> Floats:
    return ndtri((np.arange(2 * size - 1) / 2 + 0.625) / (size + 0.25))


def _normal_scores(draws: Floats) -> Floats:
    """Tied draws share their mean rank."""
    flat = draws.reshape(len(draws), -1)
    size = flat.shape[1]
    order = (np.argsort(flat, axis=1) + np.arange(0, flat.size, size)[:, None]).ravel()
    ordered = flat.ravel()[order]
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    is_new[::size] = True
    starts = np.flatnonzero(is_new)
    lengths = np.diff(starts, append=flat.size)
    scores = np.empty(flat.size)
    scores[order] = np.repeat(_scores_of_half_ranks(size)[2 * (starts % size) + lengths - 1], lengths)
    return scores.reshape(draws.shape)


def _plain_r_hat(draws: Floats) -> Floats:
    length = draws.shape[2]
    ratio = draws.mean(axis=2).var(axis=1, ddof=1) / draws.var(axis=2, ddof=1).mean(axis=1)
    return np.where(np.ptp(draws, axis=(1, 2)) == 0, 1.0, np.sqrt(ratio + (length - 1) / length))


def _plain_ess(draws: Floats) -> Floats:
    """Sums autocorrelations over Geyer's initial monotone sequence."""
    _, chains, length = draws.shape
    means, padded = draws.mean(axis=2, keepdims=True), fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(draws - means, padded)
    covariance = fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1), padded)[:, :length] / length
    within = covariance[:, :1] * length / (length - 1)
    correlation = 1 - (within - covariance) / (covariance[:, :1] + means.var(axis=1, ddof=1))
    correlation[:, 0] = 1

    count = max((length - 1) // 2, 1)
    pairs = correlation[:, 0 : 2 * count : 2] + correlation[:, 1 : 2 * count : 2]
    last = np.where((pairs > 0).all(axis=1), count - 1, np.argmin(pairs > 0, axis=1))
    summed = np.where(np.arange(count) < last[:, None], np.minimum.accumulate(pairs, axis=1), 0).sum(axis=1)
    rows = np.arange(len(draws))
    next_even = correlation[rows, 2 * last]
    time = -1 + 2 * summed + np.where((pairs[rows, last] >= 0) | (next_even > 0), next_even, 0)
    size = chains * length
    return np.where(np.ptp(draws, axis=(1, 2)) == 0, size, size / np.maximum(time, 1 / np.log10(size)))


@_by_quantity
def r_hat(draws: Floats) -> Floats:
    split = _split(draws)
    folded = np.abs(split - np.median(split, axis=(1, 2), keepdims=True))
    return np.maximum(_plain_r_hat(_normal_scores(split)), _plain_r_hat(_normal_scores(folded)))


@_by_quantity
def rough_r_hat(draws: Floats) -> Floats:
    """Split, but not rank-normalised, which spares it all sorting."""
    return _plain_r_hat(_split(draws))


@_by_quantity
def ess_bulk(draws: Floats) -> Floats:
    return _plain_ess(_normal_scores(_split(draws)))


@_by_quantity
def ess_tail(draws: Floats) -> Floats:
    """The smaller of those of the 5% and 95% quantiles."""
    low, high = np.quantile(draws, [0.05, 0.95], axis=(1, 2), keepdims=True)
    split = _split(draws)
    return np.minimum(_plain_ess((split <= low).astype(float)), _plain_ess((split <= high).astype(float)))


@_by_quantity
def mcse(draws: Floats) -> Floats:
    """The Monte Carlo standard error of the mean."""
    return draws.std(axis=(1, 2), ddof=1) / np.sqrt(_plain_ess(_split(draws)))
