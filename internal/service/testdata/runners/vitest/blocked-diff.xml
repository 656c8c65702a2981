<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.072387163">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:39.501Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.0047602">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.00252669">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000366445">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:39.503Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.06337779">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.060474135">
            <system-out>
order 38119f89-3631-47e5-9e43-7858502a088d: asking the bank again in 11ms

order 38119f89-3631-47e5-9e43-7858502a088d: asking the bank again in 12ms

order 38119f89-3631-47e5-9e43-7858502a088d: asking the bank again in 6ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -4,7 +4,7 @@
    &quot;items&quot;: [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
    &quot;status&quot;: &quot;paid&quot;,
-   &quot;total&quot;: 1650,
+   &quot;total&quot;: 1200,
  }

 ❯ test/checkout.test.js:10:24
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:39.506Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004249173">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002538061">
        </testcase>
    </testsuite>
</testsuites>
