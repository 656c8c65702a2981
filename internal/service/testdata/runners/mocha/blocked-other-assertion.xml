<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.012" tests="4" failures="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:32:35" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:32:35" tests="2" file="/ci/shop/test/cart.test.js" time="0.002" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:32:35" tests="1" file="/ci/shop/test/checkout.test.js" time="0.007" failures="1">
    <testcase name="checkout places an order" time="0.004" classname="places an order">
      <failure message="Expected values to be strictly equal:
+ actual - expected

+ &apos;cancelled&apos;
- &apos;placed&apos;
" type="AssertionError"><![CDATA[AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
+ actual - expected

+ 'cancelled'
- 'placed'

    at Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:12)

      + expected - actual

      -cancelled
      +placed
      ]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:32:35" tests="1" file="/ci/shop/test/coupons.test.js" time="0.000" failures="0">
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>