<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.084306124">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:35.266Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.008827363">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.005596055">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.00035761">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:35.271Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.06603297">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.062991667">
            <system-out>
order 5f940239-186a-452a-a015-0830842defce: asking the bank again in 17ms

order 5f940239-186a-452a-a015-0830842defce: asking the bank again in 15ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;5f940239-186a-452a-a015-0830842defce&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:35.274Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.009445791">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.007747282">
        </testcase>
    </testsuite>
</testsuites>
