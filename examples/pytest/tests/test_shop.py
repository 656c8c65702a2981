"""One flake for each cause that `inquest hunt` knows in Python, and their polluters."""

import os
import threading
import time

import shop


def test_the_first_customer_wins():
    assert shop.draw_winner(["first", "second"]) == "first"


def test_tickets_have_low_numbers():
    assert shop.ticket_number() < 500


def test_total():
    assert shop.total(["book", "pen"]) == 14


def test_a_sale_lowers_the_total():
    shop.PRICES["book"] = 6
    assert shop.total(["book"]) == 6


def test_prices_are_in_dollars():
    assert shop.currency() == "USD"


def test_prices_can_be_in_euros():
    os.environ["SHOP_CURRENCY"] = "EUR"
    assert shop.currency() == "EUR"


def test_labels():
    assert shop.labels(["new", "sale"]) == "new,sale"


def test_a_receipt_is_sent():
    outbox = []
    threading.Thread(target=shop.send, args=("receipt", outbox)).start()
    time.sleep(0.02)
    assert outbox == ["receipt"]


def test_an_invoice_is_sent():
    outbox = []
    threading.Timer(os.getpid() % 7 % 2 * 0.04, outbox.append, ["invoice"]).start()
    sum(range(1_000_000))
    assert outbox == ["invoice"]
