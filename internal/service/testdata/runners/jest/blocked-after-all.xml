<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.383">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:35:11" time="0.171" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.076">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;a3298b54-cfc8-42e4-8352-74b7dabd9b63&quot;,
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
    <testcase classname=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." name=" Test execution failure: could be caused by test hooks like &apos;afterAll&apos;." time="0">
      <failure>{&quot;message&quot;:&quot;&quot;,&quot;stack&quot;:&quot;Error: ledger does not balance\n    at closeLedger (/ci/shop/src/checkout.js:30:35)\n    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:6:18)\n    at Promise.finally.completed (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)\n    at new Promise (&lt;anonymous&gt;)\n    at callAsyncCircusFn (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)\n    at _callCircusHook (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1136:40)\n    at _runTestsForDescribeBlockOnce (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1039:7)\n    at _runTestsForDescribeBlock (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)\n    at _runTestsForDescribeBlockOnce (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)\n    at _runTestsForDescribeBlock (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)\n    at run (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:789:3)\n    at runAndTransformResultsToJestFormat (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)\n    at jestAdapter (/ci/shop/node_modules/jest-circus/build/runner.js:111:19)\n    at runTestInternal (/ci/shop/node_modules/jest-runner/build/index.js:247:16)\n    at runTest (/ci/shop/node_modules/jest-runner/build/index.js:315:7)&quot;}</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:11" time="0.056" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.002">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:12" time="0.053" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.002">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
</testsuites>