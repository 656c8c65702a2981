<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.062025148">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:32.657Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.004675772">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002474522">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000397674">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:32.660Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0.05323265">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.050166792">
            <system-out>
order 8a344cdb-35d8-4f49-b427-8830cd84cee0: asking the bank again in 23ms

            </system-out>
            <failure message="expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }" type="AssertionError">
AssertionError: expected { currency: &apos;EUR&apos;, …(4) } to deeply equal { currency: &apos;EUR&apos;, …(4) }

- Expected
+ Received

@@ -3,8 +3,8 @@
    &quot;id&quot;: &quot;8a344cdb-35d8-4f49-b427-8830cd84cee0&quot;,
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
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:32.663Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004116726">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002502925">
        </testcase>
    </testsuite>
</testsuites>
