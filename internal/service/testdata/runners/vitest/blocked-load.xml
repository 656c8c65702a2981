<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="2" errors="0" time="0.069023057">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:52.969Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004809122">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002790524">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000397213">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:52.974Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.064213935">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.061564405">
            <system-out>
order b4cba046-e27b-41bb-85ef-663d68bf7325: asking the bank again in 14ms

order b4cba046-e27b-41bb-85ef-663d68bf7325: asking the bank again in 16ms

order b4cba046-e27b-41bb-85ef-663d68bf7325: asking the bank again in 6ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;b4cba046-e27b-41bb-85ef-663d68bf7325&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:52.979Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/coupons.test.js" name="test/coupons.test.js" time="0">
            <failure message="coupon table has no default rate" type="Error">
Error: coupon table has no default rate
 ❯ src/coupons.js:3:28
 ❯ test/coupons.test.js:2:1
            </failure>
        </testcase>
    </testsuite>
</testsuites>
