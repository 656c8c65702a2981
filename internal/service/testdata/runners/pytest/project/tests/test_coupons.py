from shop import coupons


def test_coupon():
    assert coupons.apply(1000, 10) == 900
