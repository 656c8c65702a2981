<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.071" tests="4" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:31:09" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:31:09" tests="2" file="/ci/shop/test/cart.test.js" time="0.002" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:31:09" tests="1" file="/ci/shop/test/checkout.test.js" time="0.068" failures="2">
    <testcase name="checkout places an order" time="0.063" classname="places an order">
      <failure message="order e325aa62-2b05-4990-8412-ef27fdab7023 could not be placed" type="Error"><![CDATA[Error: order e325aa62-2b05-4990-8412-ef27fdab7023 could not be placed
    at capture (file:///ci/shop/src/checkout.js:26:11)
    at async checkout (file:///ci/shop/src/checkout.js:40:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
    <testcase name="checkout &quot;after each&quot; hook for &quot;places an order&quot;" time="0.000" classname="&quot;after each&quot; hook for &quot;places an order&quot;">
      <failure message="stock lock was never released" type="Error"><![CDATA[Error: stock lock was never released
    at releaseLocks (file:///ci/shop/src/checkout.js:46:36)
    at Context.<anonymous> (file:///ci/shop/test/checkout.test.js:5:19)
    at process.processImmediate (node:internal/timers:504:21)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:31:09" tests="1" file="/ci/shop/test/coupons.test.js" time="0.000" failures="0">
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>