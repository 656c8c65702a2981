<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.438">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:35:10" time="0.183" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.081">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;7152075a-cfd9-41d9-83ad-4d901be3694e&quot;,
    &quot;items&quot;: Array [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
-   &quot;status&quot;: &quot;paid&quot;,
+   &quot;status&quot;: &quot;pending&quot;,
    &quot;total&quot;: 1650,
  }
    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:10:19)</failure>
      <failure>Error: stock lock was never released
    at releaseLocks (/ci/shop/src/checkout.js:26:36)
    at Object.&lt;anonymous&gt; (/ci/shop/test/checkout.test.js:5:19)
    at Promise.finally.completed (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusHook (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1136:40)
    at _runTestInContext (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1105:5)
    at runTestWithContext (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/ci/shop/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/ci/shop/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/ci/shop/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:11" time="0.056" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.002">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:11" time="0.052" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.001">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
</testsuites>