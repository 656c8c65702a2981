<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.072" tests="4" failures="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:31:04" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:31:04" tests="2" file="/ci/shop/test/cart.test.js" time="0.007" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:31:04" tests="1" file="/ci/shop/test/checkout.test.js" time="0.062" failures="1">
    <testcase name="checkout places an order" time="0.056" classname="places an order">
      <failure message="order d26a22b2-66ce-40f0-8c65-b0bcb1ca27f8 could not be placed" type="Error"><![CDATA[Error: order d26a22b2-66ce-40f0-8c65-b0bcb1ca27f8 could not be placed
    at capture (file:///ci/shop/src/checkout.js:26:11)
    at async checkout (file:///ci/shop/src/checkout.js:40:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:31:04" tests="1" file="/ci/shop/test/coupons.test.js" time="0.001" failures="0">
    <testcase name="coupons lower the total" time="0.001" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>