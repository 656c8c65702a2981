<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.078" tests="4" failures="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:31:08" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:31:08" tests="2" file="/ci/shop/test/cart.test.js" time="0.003" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:31:08" tests="1" file="/ci/shop/test/checkout.test.js" time="0.073" failures="1">
    <testcase name="checkout places an order" time="0.059" classname="places an order">
      <failure message="order 76ed0f60-3fe3-4e43-b177-bab8946d5f66 could not be placed" type="Error"><![CDATA[Error: order 76ed0f60-3fe3-4e43-b177-bab8946d5f66 could not be placed
    at confirm (file:///ci/shop/src/checkout.js:34:11)
    at async checkout (file:///ci/shop/src/checkout.js:41:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:31:08" tests="1" file="/ci/shop/test/coupons.test.js" time="0.000" failures="0">
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>