<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="5" failures="2" errors="0" time="0.07627527">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:48.415Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004288687">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002487806">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000339275">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:48.418Z" hostname="ci" tests="2" failures="2" errors="0" skipped="0" time="0.067758579">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.062474639">
            <system-out>
order 3314d73c-18d6-4989-a8b0-883884611b32: asking the bank again in 22ms

order 3314d73c-18d6-4989-a8b0-883884611b32: asking the bank again in 14ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;3314d73c-18d6-4989-a8b0-883884611b32&quot;,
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
        <testcase classname="test/checkout.test.js" name="checkout" time="0.065081218">
            <failure message="ledger does not balance" type="Error">
Error: ledger does not balance
 ❯ closeLedger src/checkout.js:36:35
 ❯ test/checkout.test.js:6:18
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:48.424Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004228004">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002529705">
        </testcase>
    </testsuite>
</testsuites>
