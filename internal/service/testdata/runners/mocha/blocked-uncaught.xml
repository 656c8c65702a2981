<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.081" tests="4" failures="2">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:32:37" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="cart" timestamp="2026-12-30T06:32:37" tests="2" file="/ci/shop/test/cart.test.js" time="0.002" failures="0">
    <testcase name="cart costs nothing when empty" time="0.000" classname="costs nothing when empty">
    </testcase>
    <testcase name="cart adds prices up" time="0.000" classname="adds prices up">
    </testcase>
  </testsuite>
  <testsuite name="checkout" timestamp="2026-12-30T06:32:37" tests="1" file="/ci/shop/test/checkout.test.js" time="0.074" failures="1">
    <testcase name="checkout places an order" time="0.070" classname="places an order">
      <failure message="order c8bbcabd-98bd-4c45-b998-593b4af051a4 could not be placed" type="Error"><![CDATA[Error: order c8bbcabd-98bd-4c45-b998-593b4af051a4 could not be placed
    at capture (file:///ci/shop/src/checkout.js:25:11)
    at async checkout (file:///ci/shop/src/checkout.js:39:3)
    at async Context.<anonymous> (file:///ci/shop/test/checkout.test.js:8:18)]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="coupons" timestamp="2026-12-30T06:32:37" tests="1" file="/ci/shop/test/coupons.test.js" time="0.003" failures="1">
    <testcase name="coupons &quot;before all&quot; hook in &quot;coupons&quot;" time="0.000" classname="&quot;before all&quot; hook in &quot;coupons&quot;">
      <failure message="done() called multiple times in hook &lt;coupons &quot;before all&quot; hook in &quot;coupons&quot;&gt; of file /ci/shop/test/coupons.test.js; in addition, done() received error: TypeError: coupon feed sent no rates
    at Immediate.&lt;anonymous&gt; (file:///ci/shop/src/checkout.js:52:13)
    at process.processImmediate (node:internal/timers:504:21) {
  uncaught: true
}" type="Error"><![CDATA[Error: done() called multiple times in hook <coupons "before all" hook in "coupons"> of file /ci/shop/test/coupons.test.js; in addition, done() received error: TypeError: coupon feed sent no rates
    at Immediate.<anonymous> (file:///ci/shop/src/checkout.js:52:13)
    at process.processImmediate (node:internal/timers:504:21) {
  uncaught: true
}
    at process.emit (node:events:509:28)
    at process._fatalException (node:internal/process/execution:159:25)]]></failure>
    </testcase>
    <testcase name="coupons lower the total" time="0.000" classname="lower the total">
    </testcase>
  </testsuite>
</testsuites>