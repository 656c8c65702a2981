<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.069" tests="4" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:32:36" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:32:36" tests="2" file="/ci/shop/test/cart.test.js" time="0.004" failures="0">
    <testcase name="cart costs nothing when empty" time="0.001" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:32:36" tests="1" file="/ci/shop/test/checkout.test.js" time="0.063" failures="1">
    <testcase name="checkout places an order" time="0.059" classname="places an order">
      <failure message="order f8ad6b71-e8df-4a54-a083-ebae3b7ad246 could not be placed" type="Error"><![CDATA[Error: order f8ad6b71-e8df-4a54-a083-ebae3b7ad246 could not be placed
    at capture (file:///ci/shop/src/checkout.js:25:11)
    at async checkout (file:///ci/shop/src/checkout.js:39:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:32:36" tests="1" file="/ci/shop/test/coupons.test.js" time="0.001" failures="1">
    <testcase name="coupons &quot;before all&quot; hook for &quot;lower the total&quot;" time="0.000" classname="&quot;before all&quot; hook for &quot;lower the total&quot;">
      <failure message="coupon table has no default rate" type="Error"><![CDATA[Error: coupon table has no default rate
    at loadCoupons (file:///ci/shop/src/checkout.js:49:36)
    at Context.<anonymous> (file:///ci/shop/test/coupons.test.js:6:16)
    at process.processImmediate (node:internal/timers:504:21)]]></failure>
    </testcase>
  </testsuite>
</testsuites>