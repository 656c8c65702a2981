<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="0" errors="0" uuid="186b5d06-b555-4887-b9c4-ff4b5b6820e8" timestamp="2026-12-30T06:33:43.063+00:00" time="0.013">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="0">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:43.063+00:00" time="0.006">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:43.063+00:00" time="0.006">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:43.069+00:00" time="0.006">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:43.069+00:00" time="0.006">
        </testcase>
    </testsuite>
</testsuites>
