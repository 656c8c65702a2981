import pytest

from shop import cart
from shop.checkout import checkout
from shop.inventory import Inventory


@pytest.fixture
def inventory():
    client = Inventory()
    yield client
    client.close()


def test_checkout(inventory, tmp_path, subtests):
    for country, cost in [("DE", 490), ("FR", 690)]:
        with subtests.test("shipping", country=country):
            assert cart.shipping(country) == cost
    assert checkout(inventory, tmp_path) == "placed"
