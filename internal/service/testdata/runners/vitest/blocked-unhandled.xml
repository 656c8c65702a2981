<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="5" failures="1" errors="1" time="0.148392609">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:50.948Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.010295461">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.00806149">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000401031">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:50.955Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.132094082">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.129564437">
            <system-out>
order b0ae797b-609e-4915-a7e9-eae6b26735eb: asking the bank again in 24ms

order b0ae797b-609e-4915-a7e9-eae6b26735eb: asking the bank again in 29ms

order b0ae797b-609e-4915-a7e9-eae6b26735eb: asking the bank again in 21ms

order b0ae797b-609e-4915-a7e9-eae6b26735eb: asking the bank again in 26ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;b0ae797b-609e-4915-a7e9-eae6b26735eb&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:50.958Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.006003066">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.004298335">
        </testcase>
    </testsuite>
    <testsuite name="vitest unhandled errors" timestamp="2026-12-30T06:26:50.959Z" hostname="ci" tests="1" failures="0" errors="1" skipped="0" time="0">
        <testcase classname="vitest unhandled errors" name="Unhandled Rejection: receipt template is missing" time="0">
            <error message="receipt template is missing" type="TypeError">
TypeError: receipt template is missing
 ❯ sendReceipt src/checkout.js:7:35
 ❯ checkout src/checkout.js:17:8
 ❯ test/checkout.test.js:9:19

This error originated in &quot;test/checkout.test.js&quot; test file. It doesn&apos;t mean the error was thrown inside the file itself, but while it was running.
The last test to run before this error was &quot;places an order&quot;. This means either:
- the error was thrown while Vitest was running this test, or
- the error was thrown after the test completed, and this was the most recent test at that point.
            </error>
        </testcase>
    </testsuite>
</testsuites>
