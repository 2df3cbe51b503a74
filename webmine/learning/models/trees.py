"""Apply gradient-boosted trees (Friedman, 2001) that are saved as JSON.

A row of features maps names to numbers, and an absent name is 0. All rows descend all trees at
once, a level at a time, so the cost is rows times trees times depth, inside NumPy.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from json import loads
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webmine.config.files import read_json
from webmine.errors import InputError
from webmine.learning.models import MODELS_FOLDER

MODEL_VERSION = 1
# In log odds. No training gives a leaf near this.
MAX_LEAF = 100
ROWS_AT_ONCE = 512

Features: TypeAlias = Mapping[str, float]
Matrix: TypeAlias = NDArray[np.float64]
# A leaf's value, or a feature's number, a threshold, and the trees for "at most" and "above".
Tree: TypeAlias = float | list[Any]


def as_matrix(rows: Sequence[Features], places: Mapping[str, int]) -> Matrix:
    """Return the rows with each feature in the column that `places` gives it."""
    matrix = np.zeros((len(rows), len(places) + 1))
    for line, row in zip(matrix, rows, strict=True):
        line[[places.get(name, -1) for name in row]] = list(row.values())
    return matrix[:, :-1]


class BoostedTrees:
    """A binary classifier. Its leaves add up to the log odds, with the calibration folded in."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        self.document = document
        self.places = {name: place for place, name in enumerate(document["features"])}
        # Each entry is a feature, a threshold, the first of two children, and a value.
        nodes: list[tuple[int, float, int, float]] = []
        queue: list[tuple[Tree, int]] = [(tree, 0) for tree in document["trees"]]
        for place, (tree, _) in enumerate(queue):
            if isinstance(tree, list):
                feature, threshold, low, high = tree
                nodes.append((feature, threshold, len(queue), 0.0))
                queue += [(low, queue[place][1] + 1), (high, queue[place][1] + 1)]
            else:
                nodes.append((0, np.inf, place, tree))  # a leaf leads to itself
        self._depth = queue[-1][1]
        self._roots = np.arange(len(document["trees"]))
        self._feature, self._threshold, self._child, self._value = map(
            np.array, zip(*nodes, strict=True)
        )

    def log_odds(self, rows: Sequence[Features] | Matrix) -> Matrix:
        """Score rows, or a matrix of them with the columns of `places`."""
        matrix = rows if isinstance(rows, np.ndarray) else as_matrix(rows, self.places)
        scores = np.zeros(len(matrix))
        for start in range(0, len(matrix), ROWS_AT_ONCE):
            block = matrix[start : start + ROWS_AT_ONCE]
            cells, offsets = block.ravel(), np.arange(len(block))[:, None] * block.shape[1]
            at = np.broadcast_to(self._roots, (len(block), len(self._roots)))
            for _ in range(self._depth):
                at = self._child[at] + (cells[offsets + self._feature[at]] > self._threshold[at])
            scores[start : start + ROWS_AT_ONCE] = self._value[at].sum(axis=1)
        return scores

    def probabilities(self, rows: Sequence[Features] | Matrix) -> list[float]:
        # Rounding keeps the last bits of a sum, which differ between machines, from breaking ties.
        return [round(p, 6) for p in (1 / (1 + np.exp(-self.log_odds(rows)))).tolist()]


def model(name: str) -> BoostedTrees:
    """Return the model of this name: the user's own if there is one, else the shipped one."""
    return _load(name, os.environ.get(MODELS_FOLDER) or None)


def forget_models() -> None:
    """Make `model` read the files again, after training has written new ones."""
    _load.cache_clear()


@cache
def _load(name: str, folder: str | None) -> BoostedTrees:
    if folder and not Path(folder).is_dir():
        raise InputError(f"{MODELS_FOLDER}: {folder} is not a folder")
    path = Path(folder, f"{name}.json") if folder else None
    if path is None or not path.exists():
        return BoostedTrees(loads((files(__package__) / f"{name}.json").read_bytes()))
    document = read_json(path)
    if not isinstance(document, dict) or document.get("kind") != "trees":
        raise InputError(f"{path}: it is not a model that `webmine train` wrote")
    if document.get("version") != MODEL_VERSION:
        raise InputError(f"{path}: this webmine reads models of version {MODEL_VERSION} only")
    if not _is_sound(document.get("features"), document.get("trees")):
        raise InputError(f"{path}: the model is damaged. Run `webmine train` again")
    return BoostedTrees(document)


def _is_sound(features: Any, trees: Any) -> bool:
    """A feature's number that is too high would read another row's value, and raise no error."""
    if not (isinstance(features, list) and isinstance(trees, list) and features and trees):
        return False
    if not all(isinstance(name, str) for name in features) or len({*features}) < len(features):
        return False
    nodes = list(trees)
    for node in nodes:
        if type(node) in (int, float) and abs(node) <= MAX_LEAF:
            continue
        if not (isinstance(node, list) and len(node) == 4 and type(node[0]) is int):
            return False
        if not (0 <= node[0] < len(features) and type(node[1]) in (int, float)):
            return False
        nodes += node[2:]
    return True
