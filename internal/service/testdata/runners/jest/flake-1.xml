<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.453">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:34:59" time="0.203" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.099">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;b63d3a16-3587-44ce-84ff-dfdb6480ae61&quot;,
    &quot;items&quot;: Array [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
-   &quot;status&quot;: &quot;paid&quot;,
+   &quot;status&quot;: &quot;pending&quot;,
    &quot;total&quot;: 1650,
  }
    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:10:19)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:00" time="0.062" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.002">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:00" time="0.057" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.002">
    </testcase>
  </testsuite>
</testsuites>