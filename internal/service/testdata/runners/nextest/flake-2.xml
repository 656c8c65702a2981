<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="7d9cebc3-7a03-4c97-a4ce-ed47f93fad80" timestamp="2026-12-30T06:33:44.876+00:00" time="0.084">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:44.876+00:00" time="0.006">
        </testcase>
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:44.876+00:00" time="0.007">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:44.883+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:44.882+00:00" time="0.077">
            <failure message="thread &apos;places_an_order&apos; (664) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (664) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:35775 did not answer in 69.726904ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.07s

</system-out>
            <system-err>capture: waiting for a connection, 13 in use
capture: waiting for a connection, 7 in use

thread &apos;places_an_order&apos; (664) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:35775 did not answer in 69.726904ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
