<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.087" tests="4" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:31:10" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:31:10" tests="2" file="/ci/shop/test/cart.test.js" time="0.007" failures="0">
    <testcase name="cart costs nothing when empty" time="0.004" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:31:10" tests="1" file="/ci/shop/test/checkout.test.js" time="0.072" failures="1">
    <testcase name="checkout places an order" time="0.070" classname="places an order">
      <failure message="order e3f6103d-04d7-4087-a7d9-9c48d335bf97 could not be placed" type="Error"><![CDATA[Error: order e3f6103d-04d7-4087-a7d9-9c48d335bf97 could not be placed
    at capture (file:///ci/shop/src/checkout.js:26:11)
    at async checkout (file:///ci/shop/src/checkout.js:40:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:31:10" tests="1" file="/ci/shop/test/coupons.test.js" time="0.005" failures="1">
    <testcase name="coupons &quot;before all&quot; hook for &quot;lower the total&quot;" time="0.005" classname="&quot;before all&quot; hook for &quot;lower the total&quot;">
      <failure message="coupon table has no default rate" type="Error"><![CDATA[Error: coupon table has no default rate
    at loadCoupons (file:///ci/shop/src/checkout.js:50:36)
    at Context.<anonymous> (file:///ci/shop/test/coupons.test.js:6:16)
    at process.processImmediate (node:internal/timers:504:21)]]></failure>
    </testcase>
  </testsuite>
</testsuites>