<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="705a1d41-9a03-447f-93a3-b46c38aa495e" timestamp="2026-12-30T06:33:47.739+00:00" time="0.049">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:47.739+00:00" time="0.007">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:47.739+00:00" time="0.008">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:47.747+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:47.746+00:00" time="0.040">
            <failure message="thread &apos;places_an_order&apos; (1309) panicked at src/lib.rs:75:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (1309) panicked at src/lib.rs:75:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:38271 did not answer in 32.343961ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.03s

</system-out>
            <system-err>capture: waiting for a connection, 8 in use
capture: waiting for a connection, 4 in use
capture: waiting for a connection, 3 in use

thread &apos;places_an_order&apos; (1309) panicked at src/lib.rs:75:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:38271 did not answer in 32.343961ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
