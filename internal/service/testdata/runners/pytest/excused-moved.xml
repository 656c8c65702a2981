<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="6" time="0.130" timestamp="2026-12-30T06:28:13.503823+00:00" hostname="ci"><testcase classname="tests.test_cart" name="test_empty_cart" time="0.000" /><testcase classname="tests.test_cart" name="test_total" time="0.000" /><testcase classname="tests.test_checkout" name="test_checkout" time="0.068"><failure message="shop.checkout.CheckoutError: order f6827dc6-134c-445e-bef3-85f34fde3015 could not be placed">inventory = &lt;shop.inventory.Inventory object at 0x7f76fc0bf490&gt;
order = UUID('f6827dc6-134c-445e-bef3-85f34fde3015')

    def reserve(inventory, order):
        try:
&gt;           inventory.call("reserve")

shop/checkout.py:23: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;shop.inventory.Inventory object at 0x7f76fc0bf490&gt;, verb = 'reserve'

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
&gt;       raise TimeoutError(f"inventory at 127.0.0.1:{self.port} did not answer in {waited:.0f}ms")
E       TimeoutError: inventory at 127.0.0.1:41897 did not answer in 63ms

shop/inventory.py:44: TimeoutError

The above exception was the direct cause of the following exception:

inventory = &lt;shop.inventory.Inventory object at 0x7f76fc0bf490&gt;
tmp_path = PosixPath('/tmp/pytest-of-ci/pytest-17/test_checkout0')
subtests = &lt;_pytest.subtests.Subtests object at 0x7f76fc0cb910&gt;

    def test_checkout(inventory, tmp_path, subtests):
        for country, cost in [("DE", 490), ("FR", 690)]:
            with subtests.test("shipping", country=country):
                assert cart.shipping(country) == cost
&gt;       assert checkout(inventory, tmp_path) == "placed"
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

tests/test_checkout.py:27: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
shop/checkout.py:37: in checkout
    reserve(inventory, order)
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

inventory = &lt;shop.inventory.Inventory object at 0x7f76fc0bf490&gt;
order = UUID('f6827dc6-134c-445e-bef3-85f34fde3015')

    def reserve(inventory, order):
        try:
            inventory.call("reserve")
        except OSError as error:
&gt;           raise CheckoutError(f"order {order} could not be placed") from error
E           shop.checkout.CheckoutError: order f6827dc6-134c-445e-bef3-85f34fde3015 could not be placed

shop/checkout.py:25: CheckoutError</failure><system-out>--------------------------------- Captured Log ---------------------------------
INFO     shop.inventory:inventory.py:33 reserve: waiting for a connection, 4 in use
--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_coupons" name="test_coupon" time="0.000" /></testsuite></testsuites>