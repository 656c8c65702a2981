<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="18594faa-602f-4b98-b560-b687587db586" timestamp="2026-12-30T06:33:50.836+00:00" time="0.017">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:50.837+00:00" time="0.008">
        </testcase>
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:50.837+00:00" time="0.008">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:50.845+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:50.845+00:00" time="0.008">
            <failure message="thread &apos;places_an_order&apos; (1944) panicked at tests/shop.rs:18:5" type="test failure with exit code 101">thread &apos;places_an_order&apos; (1944) panicked at tests/shop.rs:18:5:
assertion `left == right` failed
  left: &quot;cancelled&quot;
 right: &quot;placed&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>capture: waiting for a connection, 4 in use
capture: waiting for a connection, 7 in use
confirm: waiting for a connection, 9 in use

thread &apos;places_an_order&apos; (1944) panicked at tests/shop.rs:18:5:
assertion `left == right` failed
  left: &quot;cancelled&quot;
 right: &quot;placed&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
