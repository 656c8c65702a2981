<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.128863557">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:41.555Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004901154">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002534514">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000348973">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:41.560Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.119618892">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.116623754">
            <system-out>
order 2484a51e-bd78-4fb4-9da2-221a41c08448: asking the bank again in 22ms

order 2484a51e-bd78-4fb4-9da2-221a41c08448: asking the bank again in 29ms

order 2484a51e-bd78-4fb4-9da2-221a41c08448: asking the bank again in 8ms

order 2484a51e-bd78-4fb4-9da2-221a41c08448: asking the bank again in 25ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;2484a51e-bd78-4fb4-9da2-221a41c08448&quot;,
    &quot;items&quot;: [
      &quot;tea&quot;,
      &quot;mug&quot;,
    ],
-   &quot;status&quot;: &quot;paid&quot;,
-   &quot;total&quot;: 1650,
+   &quot;status&quot;: &quot;pending&quot;,
+   &quot;total&quot;: 1200,
  }

 ❯ test/checkout.test.js:10:24
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:41.564Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004343511">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002646543">
        </testcase>
    </testsuite>
</testsuites>
