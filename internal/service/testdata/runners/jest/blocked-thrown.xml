<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.387">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:35:07" time="0.141" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.038">
      <failure>TypeError: card token is not a string
    at checkout (/ci/shop/src/checkout.js:14:32)
    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:9:19)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:07" time="0.06" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.002">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:07" time="0.059" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.002">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
</testsuites>