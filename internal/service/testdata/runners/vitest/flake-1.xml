<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.123478986">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:28.172Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.008733517">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.006591178">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000320029">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:28.176Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.110565956">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.107608811">
            <system-out>
order 13948a9f-a825-4dbb-8d2c-cc89cbbec379: asking the bank again in 29ms

order 13948a9f-a825-4dbb-8d2c-cc89cbbec379: asking the bank again in 23ms

order 13948a9f-a825-4dbb-8d2c-cc89cbbec379: asking the bank again in 24ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;13948a9f-a825-4dbb-8d2c-cc89cbbec379&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:28.179Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004179513">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002539353">
        </testcase>
    </testsuite>
</testsuites>
