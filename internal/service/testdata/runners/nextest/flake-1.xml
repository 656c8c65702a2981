<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="fd952401-2060-4846-98e7-e95be2512aaa" timestamp="2026-12-30T06:33:43.925+00:00" time="0.071">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:43.926+00:00" time="0.006">
        </testcase>
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:43.926+00:00" time="0.006">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:43.932+00:00" time="0.006">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:43.932+00:00" time="0.063">
            <failure message="thread &apos;places_an_order&apos; (454) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (454) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:34395 did not answer in 55.630739ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.06s

</system-out>
            <system-err>capture: waiting for a connection, 5 in use
capture: waiting for a connection, 15 in use
capture: waiting for a connection, 2 in use
capture: waiting for a connection, 12 in use

thread &apos;places_an_order&apos; (454) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:34395 did not answer in 55.630739ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
