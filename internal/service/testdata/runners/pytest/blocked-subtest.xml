<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="0" tests="6" time="0.112" timestamp="2026-12-30T06:28:15.644299+00:00" hostname="ci"><testcase classname="tests.test_cart" name="test_empty_cart" time="0.000" /><testcase classname="tests.test_cart" name="test_total" time="0.000" /><testcase classname="tests.test_checkout" name="test_checkout" time="0.059"><failure message="AssertionError: assert 0 == 690&#10; +  where 0 = &lt;function shipping at 0x7f6790aaa340&gt;('FR')&#10; +    where &lt;function shipping at 0x7f6790aaa340&gt; = cart.shipping">inventory = &lt;shop.inventory.Inventory object at 0x7f6790ace3d0&gt;
tmp_path = PosixPath('/tmp/pytest-of-ci/pytest-20/test_checkout0')
subtests = &lt;_pytest.subtests.Subtests object at 0x7f6790adb710&gt;

    def test_checkout(inventory, tmp_path, subtests):
        for country, cost in [("DE", 490), ("FR", 690)]:
            with subtests.test("shipping", country=country):
&gt;               assert cart.shipping(country) == cost
E               AssertionError: assert 0 == 690
E                +  where 0 = &lt;function shipping at 0x7f6790aaa340&gt;('FR')
E                +    where &lt;function shipping at 0x7f6790aaa340&gt; = cart.shipping

tests/test_checkout.py:18: AssertionError</failure><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><failure message="shop.checkout.CheckoutError: order 5ef7b612-e93d-4b91-ab1e-f1182535e8b9 could not be placed">inventory = &lt;shop.inventory.Inventory object at 0x7f6790ace3d0&gt;
order = UUID('5ef7b612-e93d-4b91-ab1e-f1182535e8b9')

    def reserve(inventory, order):
        try:
&gt;           inventory.call("reserve")

shop/checkout.py:10: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;shop.inventory.Inventory object at 0x7f6790ace3d0&gt;, verb = 'reserve'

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
E       TimeoutError: inventory at 127.0.0.1:33647 did not answer in 38ms

shop/inventory.py:31: TimeoutError

The above exception was the direct cause of the following exception:

inventory = &lt;shop.inventory.Inventory object at 0x7f6790ace3d0&gt;
tmp_path = PosixPath('/tmp/pytest-of-ci/pytest-20/test_checkout0')
subtests = &lt;_pytest.subtests.Subtests object at 0x7f6790adb710&gt;

    def test_checkout(inventory, tmp_path, subtests):
        for country, cost in [("DE", 490), ("FR", 690)]:
            with subtests.test("shipping", country=country):
                assert cart.shipping(country) == cost
&gt;       assert checkout(inventory, tmp_path) == "placed"
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

tests/test_checkout.py:19: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 
shop/checkout.py:24: in checkout
    reserve(inventory, order)
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

inventory = &lt;shop.inventory.Inventory object at 0x7f6790ace3d0&gt;
order = UUID('5ef7b612-e93d-4b91-ab1e-f1182535e8b9')

    def reserve(inventory, order):
        try:
            inventory.call("reserve")
        except OSError as error:
&gt;           raise CheckoutError(f"order {order} could not be placed") from error
E           shop.checkout.CheckoutError: order 5ef7b612-e93d-4b91-ab1e-f1182535e8b9 could not be placed

shop/checkout.py:12: CheckoutError</failure><system-out>--------------------------------- Captured Log ---------------------------------
INFO     shop.inventory:inventory.py:20 reserve: waiting for a connection, 9 in use
INFO     shop.inventory:inventory.py:20 reserve: waiting for a connection, 15 in use
INFO     shop.inventory:inventory.py:20 reserve: waiting for a connection, 5 in use
INFO     shop.inventory:inventory.py:20 reserve: waiting for a connection, 10 in use
--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_coupons" name="test_coupon" time="0.000" /></testsuite></testsuites>