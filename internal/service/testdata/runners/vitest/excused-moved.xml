<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.069200048">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:37.353Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004692263">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002473099">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000423673">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:37.356Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.059968338">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.056567712">
            <system-out>
order 7ce7cadc-87aa-428c-addd-f1f688f20fdf: asking the bank again in 11ms

order 7ce7cadc-87aa-428c-addd-f1f688f20fdf: asking the bank again in 21ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;7ce7cadc-87aa-428c-addd-f1f688f20fdf&quot;,
    &quot;items&quot;: [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
-   &quot;status&quot;: &quot;paid&quot;,
+   &quot;status&quot;: &quot;pending&quot;,
    &quot;total&quot;: 1650,
  }

 ❯ test/checkout.test.js:18:24
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:37.359Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004539447">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002659889">
        </testcase>
    </testsuite>
</testsuites>
