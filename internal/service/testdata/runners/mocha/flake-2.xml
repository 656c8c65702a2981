<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.098" tests="4" failures="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:32:32" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:32:32" tests="2" file="/ci/shop/test/cart.test.js" time="0.002" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:32:32" tests="1" file="/ci/shop/test/checkout.test.js" time="0.095" failures="1">
    <testcase name="checkout places an order" time="0.091" classname="places an order">
      <failure message="order b380bbfd-d85c-42ef-b4c3-a384be811fee could not be placed" type="Error"><![CDATA[Error: order b380bbfd-d85c-42ef-b4c3-a384be811fee could not be placed
    at capture (file:///ci/shop/src/checkout.js:25:11)
    at async checkout (file:///ci/shop/src/checkout.js:39:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:32:32" tests="1" file="/ci/shop/test/coupons.test.js" time="0.000" failures="0">
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>