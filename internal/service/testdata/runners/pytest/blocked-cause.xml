<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="6" time="0.082" timestamp="2026-12-30T06:28:14.211303+00:00" hostname="ci"><testcase classname="tests.test_cart" name="test_empty_cart" time="0.001" /><testcase classname="tests.test_cart" name="test_total" time="0.000" /><testcase classname="tests.test_checkout" name="test_checkout" time="0.005"><failure message="shop.checkout.CheckoutError: order 57a38e34-2039-40c2-803b-62259c540499 could not be placed">inventory = &lt;shop.inventory.Inventory object at 0x7f2bc9ace4d0&gt;
order = UUID('57a38e34-2039-40c2-803b-62259c540499')

    def reserve(inventory, order):
        try:
&gt;           inventory.call("reserve")

shop/checkout.py:10: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

self = &lt;shop.inventory.Inventory object at 0x7f2bc9ace4d0&gt;, verb = 'reserve'

    def call(self, verb):
        for _ in range(random.randint(1, 4)):
            log.info("%s: waiting for a connection, %d in use", verb, random.randint(2, 16))
        if MODE == "pass" or (MODE == "other-function" and verb == "reserve"):
            return "ok"
        if MODE == "cause":
&gt;           raise PermissionError(f"inventory at 127.0.0.1:{self.port} refused the token")
E           PermissionError: inventory at 127.0.0.1:40825 refused the token

shop/inventory.py:24: PermissionError

The above exception was the direct cause of the following exception:

inventory = &lt;shop.inventory.Inventory object at 0x7f2bc9ace4d0&gt;
tmp_path = PosixPath('/tmp/pytest-of-ci/pytest-18/test_checkout0')
subtests = &lt;_pytest.subtests.Subtests object at 0x7f2bc9adb710&gt;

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

inventory = &lt;shop.inventory.Inventory object at 0x7f2bc9ace4d0&gt;
order = UUID('57a38e34-2039-40c2-803b-62259c540499')

    def reserve(inventory, order):
        try:
            inventory.call("reserve")
        except OSError as error:
&gt;           raise CheckoutError(f"order {order} could not be placed") from error
E           shop.checkout.CheckoutError: order 57a38e34-2039-40c2-803b-62259c540499 could not be placed

shop/checkout.py:12: CheckoutError</failure><system-out>--------------------------------- Captured Log ---------------------------------
INFO     shop.inventory:inventory.py:20 reserve: waiting for a connection, 10 in use
--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_coupons" name="test_coupon" time="0.000" /></testsuite></testsuites>