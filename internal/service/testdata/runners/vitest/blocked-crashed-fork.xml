<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="5" failures="1" errors="1" time="0.092826742">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:55.654Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004656226">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002458662">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000351257">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:55.657Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.088170516">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.084977109">
            <system-out>
order 33e5f5ea-4efd-4275-9018-5d6d4dd979c0: asking the bank again in 14ms

order 33e5f5ea-4efd-4275-9018-5d6d4dd979c0: asking the bank again in 28ms

order 33e5f5ea-4efd-4275-9018-5d6d4dd979c0: asking the bank again in 15ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;33e5f5ea-4efd-4275-9018-5d6d4dd979c0&quot;,
    &quot;items&quot;: [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
-   &quot;status&quot;: &quot;paid&quot;,
+   &quot;status&quot;: &quot;pending&quot;,
    &quot;total&quot;: 1650,
  }

 ❯ test/checkout.test.js:10:24
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:55.664Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0">
        </testcase>
    </testsuite>
    <testsuite name="vitest unhandled errors" timestamp="2026-12-30T06:26:55.665Z" hostname="ci" tests="1" failures="0" errors="1" skipped="0" time="0">
        <testcase classname="vitest unhandled errors" name="Unhandled Error: [vitest-pool]: Worker forks emitted error." time="0">
            <error message="[vitest-pool]: Worker forks emitted error." type="Error">
Error: [vitest-pool]: Worker forks emitted error.
Caused by: Error: Worker exited unexpectedly with signal SIGKILL during started state while running test file /ci/shop/test/coupons.test.js
            </error>
        </testcase>
    </testsuite>
</testsuites>
