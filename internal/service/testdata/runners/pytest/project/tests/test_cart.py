from shop import cart


def test_empty_cart():
    assert cart.total([]) == 0


def test_total():
    assert cart.total(["tea", "mug"]) == 1650
