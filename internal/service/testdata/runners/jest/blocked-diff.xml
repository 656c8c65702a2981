<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.48">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:35:05" time="0.182" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.048">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -4,7 +4,7 @@
    &quot;items&quot;: Array [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
    &quot;status&quot;: &quot;paid&quot;,
-   &quot;total&quot;: 1650,
+   &quot;total&quot;: 1200,
  }
    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:10:19)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:05" time="0.077" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.003">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:05" time="0.074" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.003">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
</testsuites>