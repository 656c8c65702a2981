<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.099663659">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:30.299Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004688035">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.00252728">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000364632">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:30.303Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.090497161">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.087421234">
            <system-out>
order 7786f108-652c-431e-ba62-46acfbcf3f59: asking the bank again in 27ms

order 7786f108-652c-431e-ba62-46acfbcf3f59: asking the bank again in 7ms

order 7786f108-652c-431e-ba62-46acfbcf3f59: asking the bank again in 14ms

order 7786f108-652c-431e-ba62-46acfbcf3f59: asking the bank again in 9ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;7786f108-652c-431e-ba62-46acfbcf3f59&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:30.306Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004478463">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002677902">
        </testcase>
    </testsuite>
</testsuites>
