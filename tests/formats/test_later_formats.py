"""The formats that came with release 0.2 must open in every later one. Never edit those files."""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from webmine.learning.models.trees import MODELS_FOLDER, model
from webmine.output.receipts import Receipt, item_hash
from webmine.training.labelled_pages import read_labelled_pages

HERE = Path(__file__).parent


def test_a_version_1_alert_that_waits_in_the_store(cli, site):
    pytest.importorskip("apprise", reason="needs the alerts extra")
    site["/hook"] = "ok"
    cli.env["WEBMINE_NOTIFY"] = site.url("/hook").replace("http://", "json://")
    cli.env["WEBMINE_STORE"] = str(cli.folder / "old.sqlite")
    with closing(sqlite3.connect(cli.env["WEBMINE_STORE"])) as connection:
        connection.executescript((HERE / "alerts-0010.sql").read_text("utf-8"))
        connection.executescript("UPDATE alert_messages SET due_at = 0")
    assert cli("alerts", "send").code == 0
    titles = [json.loads(hit.body)["title"] for hit in site.hits]
    assert titles == ["books: Emma, price fell 25%: 20.00 → 15.00"]


def test_a_version_1_model(monkeypatch):
    monkeypatch.setenv(MODELS_FOLDER, str(HERE / "model-1"))
    rows = [{}, {"length": 3}, {"length": 3, "linked": 1}]
    assert model("main_list").probabilities(rows) == [0.268941, 0.5, 0.880797]


def test_version_1_labels():
    (page,) = read_labelled_pages(HERE / "labels-1")
    assert (page.site, page.labels.kind, page.labels.weight) == ("shop", "product", 2)
    assert page.labels.records[1] == {"title": ["Persuasion"], "price": ["£6.50"]}


def test_a_version_1_receipt_for_an_addition_to_a_file():
    receipt = Receipt(**json.loads((HERE / "receipt-1.json").read_text("utf-8")))
    assert receipt.is_in(io.BytesIO(b'{"title":"Emma"}\n{"title":"Persuasion"}\n'))
    assert not receipt.is_in(io.BytesIO(b'{"title":"Emma"}\n{"title":"Sanditon"}\n'))
    assert receipt.record_hashes == [item_hash({"title": "Persuasion"})]
