<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.062034183">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:43.726Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.008502815">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002538241">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000354263">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:43.729Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.049280923">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.04678966">
            <system-out>
order e10b8dea-7601-40d9-92f4-1a4b2a731275: asking the bank again in 17ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;e10b8dea-7601-40d9-92f4-1a4b2a731275&quot;,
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
            <failure message="expected 10 to be 9 // Object.is equality" type="AssertionError">
AssertionError: expected 10 to be 9 // Object.is equality

- Expected
+ Received

- 9
+ 10

 ❯ test/checkout.test.js:17:30
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:43.733Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004250445">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002514987">
        </testcase>
    </testsuite>
</testsuites>
