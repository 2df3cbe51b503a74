import pytest

from webmine.cluster.planning import portable_arguments
from webmine.errors import InputError


@pytest.mark.parametrize("name", ["name", "spider_name", "priority", "_job"])
def test_an_argument_that_scrapyd_uses_itself_is_refused(name):
    with pytest.raises(InputError, match=f'argument named "{name}"'):
        portable_arguments("generic", {"config": "books", name: "Oslo"})
