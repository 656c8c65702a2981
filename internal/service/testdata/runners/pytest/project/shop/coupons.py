from shop import MODE

if MODE == "collection":
    from shop.cart import subtotal  # noqa: F401


def apply(total, percent):
    if MODE == "interrupted":
        raise KeyboardInterrupt
    return total - total * percent // 100
