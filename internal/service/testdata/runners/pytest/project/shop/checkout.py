import uuid


class CheckoutError(Exception):
    pass


def reserve(inventory, order):
    try:
        inventory.call("reserve")
    except OSError as error:
        raise CheckoutError(f"order {order} could not be placed") from error


def confirm(inventory, order):
    try:
        inventory.call("confirm")
    except OSError as error:
        raise CheckoutError(f"order {order} could not be placed") from error


def checkout(inventory, receipts):
    order = uuid.uuid4()
    reserve(inventory, order)
    confirm(inventory, order)
    (receipts / f"{order}.txt").write_text("paid")
    return "placed"
