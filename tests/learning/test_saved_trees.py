"""Saved trees give the answers that they gave in training."""

import json

import pytest

from webmine.errors import InputError
from webmine.learning.models import MODELS_FOLDER
from webmine.learning.models.trees import model

pytest.importorskip("lightgbm")

from webmine.learning.models.trees import BoostedTrees
from webmine.training.boosting import Boosting, Sample, fit


def test_zero_is_told_from_negative_values():
    samples = [Sample({"x": x}, x >= 0, f"site-{n}") for n in range(40) for x in (-2, -1, 0, 1)]
    trees = BoostedTrees(fit(samples, Boosting(trees=30, feature_share=1)).document)
    assert [p > 0.5 for p in trees.probabilities([{"x": -1}, {}, {"x": 1}])] == [False, True, True]


@pytest.mark.parametrize(
    "damage",
    [
        {"trees": [[2, 0.5, 1.0, -1.0]]},
        {"trees": [[0, 0.5, 1.0, [-1, 0.5, 1.0, 2.0]]]},
        {"trees": [[0, 0.5, 1.0, {}]]},
        {"trees": [[0, "0.5", 1.0, None]]},
        {"trees": [1e20]},
        {"features": ["a", "a"]},
    ],
    ids=str,
)
def test_a_damaged_model_is_refused(tmp_path, monkeypatch, damage):
    document = {"kind": "trees", "version": 1, "features": ["a", "b"], "trees": [[1, 0, 1, 2]]}
    (tmp_path / "sound.json").write_text(json.dumps(document))
    (tmp_path / "damaged.json").write_text(json.dumps(document | damage))
    monkeypatch.setenv(MODELS_FOLDER, str(tmp_path))
    assert model("sound").log_odds([{"b": 1}]).tolist() == [2]
    with pytest.raises(InputError, match=r"damaged\.json: the model is damaged"):
        model("damaged")
