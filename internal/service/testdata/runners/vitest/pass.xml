<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="0" errors="0" time="0.041956994">
    <testsuite name="test/cart.test.js" timestamp="2026-12-30T06:26:25.790Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.005185356">
        <testcase classname="test/cart.test.js" name="an empty cart costs nothing" time="0.002766498">
        </testcase>
        <testcase classname="test/cart.test.js" name="prices add up" time="0.000446535">
        </testcase>
    </testsuite>
    <testsuite name="test/checkout.test.js" timestamp="2026-12-30T06:26:25.797Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.032521413">
        <testcase classname="test/checkout.test.js" name="checkout &gt; places an order" time="0.029358543">
            <system-out>
order a49d17b0-0e39-4d7a-9168-026500e52fcf: asking the bank again in 14ms

            </system-out>
        </testcase>
    </testsuite>
    <testsuite name="test/coupons.test.js" timestamp="2026-12-30T06:26:25.798Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.004250225">
        <testcase classname="test/coupons.test.js" name="a coupon lowers the total" time="0.002550494">
        </testcase>
    </testsuite>
</testsuites>
