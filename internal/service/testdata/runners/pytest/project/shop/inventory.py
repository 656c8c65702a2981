import logging
import random
import socket
import time

from shop import MODE

log = logging.getLogger(__name__)


class Inventory:
    """A client of a loopback server that never answers."""

    def __init__(self):
        self.server = socket.create_server(("127.0.0.1", 0))
        self.port = self.server.getsockname()[1]

    def call(self, verb):
        for _ in range(random.randint(1, 4)):
            log.info("%s: waiting for a connection, %d in use", verb, random.randint(2, 16))
        if MODE == "pass" or (MODE == "other-function" and verb == "reserve"):
            return "ok"
        if MODE == "cause":
            raise PermissionError(f"inventory at 127.0.0.1:{self.port} refused the token")
        start = time.monotonic()
        with socket.create_connection(("127.0.0.1", self.port), random.uniform(0.03, 0.09)) as conn:
            try:
                return conn.recv(16)
            except TimeoutError:
                waited = (time.monotonic() - start) * 1000
        raise TimeoutError(f"inventory at 127.0.0.1:{self.port} did not answer in {waited:.0f}ms")

    def close(self):
        self.server.close()
        if MODE == "teardown":
            raise RuntimeError("2 reservations were never released")
