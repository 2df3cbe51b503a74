import pytest

from webmine.page.identifiers import is_generated

GENERATED = """css-1x2y3z Card_title__3xYz9 post-48213 sc-bdVaJa kXyzAb x1n2onr6 _2kHMtA jsx-123456
e1f2a3b item-123 ember42 :r1f: 7 svelte-1a2b3c"""
WRITTEN = """col-md-12 productTitle h2title text-gray-500 card__title btnAddToCart product_pod
s-item__price isNew SECT1 top10list w-100 searchResultsURL 価格"""


@pytest.mark.parametrize("token", GENERATED.split())
def test_a_generated_token_is_recognised(token):
    assert is_generated(token)


@pytest.mark.parametrize("token", WRITTEN.split())
def test_a_written_name_is_kept(token):
    assert not is_generated(token)
