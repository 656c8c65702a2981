<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="1.383">
  <testsuite name="checkout" errors="0" failures="1" skipped="0" timestamp="2026-12-30T06:35:08" time="1.116" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="1.003">
      <failure>Error: thrown: &quot;Exceeded timeout of 1000 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at _getError (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1985:12)
    at Array.map (&lt;anonymous&gt;)
    at makeSingleTestResult (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1915:38)
    at makeTestResults (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1945:26)
    at makeRunResult (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:1876:18)
    at run (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:797:35)
    at runAndTransformResultsToJestFormat (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/ci/shop/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/ci/shop/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/ci/shop/node_modules/jest-runner/build/index.js:315:7)

[cause]: Error: thrown: &quot;Exceeded timeout of 1000 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at /ci/shop/test/checkout.test.js:8:3
    at _dispatchDescribe (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:626:26)
    at describe (/ci/shop/node_modules/jest-circus/build/jestAdapterInit.js:594:44)
    at /ci/shop/test/checkout.test.js:4:1
    at SourceTextModule.evaluate (node:internal/vm/module:233:26)
    at EsmLoader.walkGraphSync (/ci/shop/node_modules/jest-runtime/build/index.js:1172:16)
    at EsmLoader.tryLoadGraphSync (/ci/shop/node_modules/jest-runtime/build/index.js:873:19)
    at EsmLoader.loadEsmModule (/ci/shop/node_modules/jest-runtime/build/index.js:1817:27)
    at EsmLoader.loadAndEvaluate (/ci/shop/node_modules/jest-runtime/build/index.js:1803:31)</failure>
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:09" time="0.084" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.003">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:35:09" time="0.059" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.003">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
</testsuites>