<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.083" tests="4" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:32:36" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:32:36" tests="2" file="/ci/shop/test/cart.test.js" time="0.003" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:32:36" tests="1" file="/ci/shop/test/checkout.test.js" time="0.078" failures="2">
    <testcase name="checkout places an order" time="0.074" classname="places an order">
      <failure message="order 35992046-d33b-41fa-901f-5657ffacef66 could not be placed" type="Error"><![CDATA[Error: order 35992046-d33b-41fa-901f-5657ffacef66 could not be placed
    at capture (file:///ci/shop/src/checkout.js:25:11)
    at async checkout (file:///ci/shop/src/checkout.js:39:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
    <testcase name="checkout &quot;after each&quot; hook for &quot;places an order&quot;" time="0.000" classname="&quot;after each&quot; hook for &quot;places an order&quot;">
      <failure message="stock lock was never released" type="Error"><![CDATA[Error: stock lock was never released
    at releaseLocks (file:///ci/shop/src/checkout.js:45:36)
    at Context.<anonymous> (file:///ci/shop/test/checkout.test.js:5:19)
    at process.processImmediate (node:internal/timers:504:21)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:32:36" tests="1" file="/ci/shop/test/coupons.test.js" time="0.001" failures="0">
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>