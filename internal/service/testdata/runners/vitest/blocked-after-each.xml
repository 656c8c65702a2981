<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.08690595">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:46.037Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004748488">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.00297034">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000289131">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:46.040Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.074262634">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.071879573">
            <system-out>
order 58e4f1df-6d0f-4769-a5a3-d81e94ed6063: asking the bank again in 18ms

order 58e4f1df-6d0f-4769-a5a3-d81e94ed6063: asking the bank again in 19ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;58e4f1df-6d0f-4769-a5a3-d81e94ed6063&quot;,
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
            <failure message="stock lock was never released" type="Error">
Error: stock lock was never released
 ❯ releaseLocks src/checkout.js:32:36
 ❯ test/checkout.test.js:5:19
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:46.045Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.007894828">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002609424">
        </testcase>
    </testsuite>
</testsuites>
