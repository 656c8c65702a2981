<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="c1157a2b-42b2-4225-8cae-251b937d0232" timestamp="2026-12-30T06:33:46.701+00:00" time="0.059">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:46.701+00:00" time="0.008">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:46.701+00:00" time="0.008">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:46.709+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:46.709+00:00" time="0.050">
            <failure message="thread &apos;places_an_order&apos; (1088) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (1088) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:45655 did not answer in 42.501935ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.04s

</system-out>
            <system-err>capture: waiting for a connection, 6 in use

thread &apos;places_an_order&apos; (1088) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:45655 did not answer in 42.501935ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
