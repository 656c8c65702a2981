import collections

import pytest

calls = collections.Counter()


def call(name):
    calls[name] += 1
    return calls[name]


@pytest.fixture
def stock():
    if call("stock") == 1:
        raise OSError("no stock yet")


def test_adds():
    pass


class TestCart:
    @pytest.mark.parametrize("item", ["a::b/c.py"])
    def test_recovers(self, item):
        n = call(item)
        if n < 3:
            raise TimeoutError(f"\x1b[31mattempt {n}\x00")


def test_never_passes():
    raise KeyError(call("never"))


def test_sets_up_late(stock):
    pass
