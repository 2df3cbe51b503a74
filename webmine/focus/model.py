"""What a crawl has learned, as plain JSON: to explain a page's score, or to crawl another site."""

from collections import defaultdict
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pydantic

from webmine.config.files import parse_json, read_text
from webmine.config.validation import newer_version, validate
from webmine.errors import InputError
from webmine.focus.crawl import FocusedCrawl
from webmine.focus.document import Document
from webmine.focus.graph import Role, term_weights
from webmine.focus.relevance import RelevanceModel, score_of
from webmine.focus.text import HEADING
from webmine.focus.vectors import Rows, Vocabulary, unit_rows

MODEL_VERSION = 1
MODEL_KIND = "webmine-focus-model"
QUERY_TERMS = 5
TERMS_EXPLAINED = 8


class _Stored(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class _Example(_Stored):
    url: str
    title: str
    counts: dict[str, pydantic.PositiveInt]
    lead: list[str]


class Explanation(NamedTuple):
    """A page's score, and the terms that moved it most, each with its contribution."""

    score: float
    terms_for: dict[str, float]
    terms_against: dict[str, float]


class SavedModel(_Stored):
    """The model of a finished crawl, as it is stored and as `webmine focus model` writes it."""

    kind: Literal["webmine-focus-model"]
    version: int
    name: str
    min_score: float
    offset: float
    terms: dict[str, tuple[pydantic.NonNegativeFloat, float]]
    """Each word's IDF and its weight. `#word` is the word in a page's title or first words."""
    link_words: dict[str, float]
    examples: list[_Example] = pydantic.Field(min_length=1)
    """Another site has other off-topic pages, so a new crawl trains from these again."""
    negatives: list[_Example]

    def explain(self, document: Document) -> Explanation:
        vocabulary, rows = Vocabulary(), Rows()
        numbers = [vocabulary.number(word) for word in self.terms]
        idf, weights = np.zeros((2, len(vocabulary)))
        idf[numbers], weights[numbers] = np.array([*self.terms.values()]).reshape(-1, 2).T
        found = term_weights(document, vocabulary)
        rows.append(found.keys(), found.values())
        page = rows.matrix(len(idf))
        score = score_of(RelevanceModel(idf, weights, self.offset).relevance(page))[0]
        unit, spelling = unit_rows(page, idf), {}
        for word in sorted(document.counts, key=document.counts.__getitem__):
            spelling[vocabulary.number(word)] = word
        products = zip(unit.indices.tolist(), unit.data * weights[unit.indices], strict=True)
        by_word = _by_word(dict(products), vocabulary)
        effects = sorted(
            (round(float(effect), 3), spelling.get(term, vocabulary.words[term]))
            for term, effect in by_word.items()
        )
        return Explanation(
            round(float(score), 3),
            {word: effect for effect, word in effects[::-1][:TERMS_EXPLAINED] if effect > 0},
            {word: effect for effect, word in effects[:TERMS_EXPLAINED] if effect < 0},
        )

    def initialise(self, crawl: FocusedCrawl) -> None:
        """Give a new crawl this model's examples, negatives and link words."""
        for role, pages in ((Role.EXAMPLE, self.examples), (Role.NEGATIVE, self.negatives)):
            for page in pages:
                crawl.add(Document(**page.model_dump()), role)
        crawl.strategy.load_words(self.link_words)


def model_json(crawl: FocusedCrawl) -> dict[str, Any]:
    model, words = crawl.update(retrain=True), crawl.graph.vocabulary.words
    terms = sorted(np.flatnonzero(model.idf), key=lambda term: -model.weights[term])

    def kept(page: Document) -> dict[str, Any]:
        # A model may be shared, so it must not reveal local folder names.
        url = f"file:///{page.url.rpartition('/')[2]}" if page.url.startswith("file:") else page.url
        return {"url": url, "title": page.title, "counts": page.counts, "lead": page.lead}

    return {
        "kind": MODEL_KIND,
        "version": MODEL_VERSION,
        "name": crawl.topic.name,
        "min_score": crawl.topic.min_score,
        "offset": round(model.offset, 5),
        "terms": {
            words[term]: [round(float(values[term]), 5) for values in (model.idf, model.weights)]
            for term in terms
        },
        "link_words": crawl.strategy.learned_words(),
        "examples": [kept(page) for page in crawl.examples],
        "negatives": [kept(page) for page in crawl.negatives],
    }


def load_model(path: Path) -> SavedModel:
    return read_model(parse_json(read_text(path), str(path)), str(path))


def read_model(document: Any, source: str) -> SavedModel:
    if not isinstance(document, dict) or document.get("kind") != MODEL_KIND:
        raise InputError(f"{source}: is no model. `webmine focus model TOPIC -o FILE` saves one")
    if cause := newer_version(document, MODEL_VERSION):
        raise InputError(f"{source}: version: {cause}")
    return validate(SavedModel, document, source)


def _by_word(values: dict[int, float], vocabulary: Vocabulary) -> dict[int, float]:
    """Add what a word has in a heading to what it has in the text."""
    sums: defaultdict[int, float] = defaultdict(float)
    for term, value in values.items():
        sums[vocabulary.number(vocabulary.words[term].lstrip(HEADING))] += value
    return sums


def top_terms(examples: list[Document], count: int = QUERY_TERMS) -> list[str]:
    """Return the words that best describe the examples to a search engine."""
    vocabulary, votes = Vocabulary(), dict[int, float]()
    for example in examples:
        # The URL is left out, because its words would only describe the site.
        bare = Document("file:", example.title, "", example.counts, example.lead)
        for term, weight in _by_word(term_weights(bare, vocabulary), vocabulary).items():
            votes[term] = votes.get(term, 0) + weight
    ranked = (vocabulary.words[term] for term in sorted(votes, key=lambda term: -votes[term]))
    long_enough = (word for word in ranked if len(word) > (3 if word.isascii() else 1))
    return [word for word in long_enough if not word.isdigit()][:count]
