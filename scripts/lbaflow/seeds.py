"""Random streams named by what they are for, so that none depends on job order, batching or cores."""

import hashlib
import json

import numpy as np


def derive_seed(seed: int, *names: str | int) -> int:
    """A 63-bit seed that depends on `seed` and `names` alone."""
    digest = hashlib.sha256(json.dumps([int(seed), *map(str, names)]).encode()).digest()
    return int.from_bytes(digest[:8], "big") >> 1


def generator(seed: int, *names: str | int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(derive_seed(seed, *names)))
