<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="44364f22-84e3-47f3-96c3-9b5298c420bf" timestamp="2026-12-30T06:33:45.850+00:00" time="0.046">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:45.850+00:00" time="0.006">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:45.850+00:00" time="0.007">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:45.857+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:45.856+00:00" time="0.039">
            <failure message="thread &apos;places_an_order&apos; (875) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (875) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:37911 did not answer in 32.890724ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.03s

</system-out>
            <system-err>capture: waiting for a connection, 9 in use

thread &apos;places_an_order&apos; (875) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:37911 did not answer in 32.890724ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
