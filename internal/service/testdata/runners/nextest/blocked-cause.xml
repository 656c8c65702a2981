<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="d6f035b4-7010-47f3-bfbd-2e75f937ce8b" timestamp="2026-12-30T06:33:48.791+00:00" time="0.016">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:48.791+00:00" time="0.007">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:48.791+00:00" time="0.008">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:48.798+00:00" time="0.007">
            <failure message="thread &apos;places_an_order&apos; (1520) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (1520) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:41483 declined the card
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
            <system-err>capture: waiting for a connection, 8 in use

thread &apos;places_an_order&apos; (1520) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:41483 declined the card
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:48.799+00:00" time="0.008">
        </testcase>
    </testsuite>
</testsuites>
