"""A small shop, for the flaky tests beside it."""

import os
import random
import time
from typing import Dict, List

PRICES: Dict[str, int] = {"book": 12, "pen": 2}


def draw_winner(customers: List[str]) -> str:
    return random.choice(customers)


def ticket_number() -> int:
    return time.time_ns() // 1000 % 1000


def total(items: List[str]) -> int:
    return sum(PRICES[item] for item in items)


def currency() -> str:
    return os.environ.get("SHOP_CURRENCY", "USD")


def labels(words: List[str]) -> str:
    return ",".join(set(words))


def send(letter: str, outbox: List[str]) -> None:
    time.sleep(os.getpid() % 7 % 2 * 0.04)  # a post office that is sometimes slow
    outbox.append(letter)
