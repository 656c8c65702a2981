import os

MODE = os.environ.get("SHOP", "pass")
