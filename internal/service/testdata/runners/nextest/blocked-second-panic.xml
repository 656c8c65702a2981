<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="f0d9613b-5122-4326-8824-8cff470ae09d" timestamp="2026-12-30T06:33:51.844+00:00" time="0.043">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:51.845+00:00" time="0.007">
        </testcase>
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:51.845+00:00" time="0.008">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:51.852+00:00" time="0.007">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:51.852+00:00" time="0.035">
            <failure message="thread &apos;places_an_order&apos; (2156) panicked at src/lib.rs:62:9" type="test failure with exit code 101">thread &apos;places_an_order&apos; (2156) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:38145 did not answer in 26.906614ms</failure>
            <system-out>
running 1 test
test places_an_order ... FAILED

failures:

failures:
    places_an_order

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.03s

</system-out>
            <system-err>
thread &apos;&lt;unnamed&gt;&apos; (2157) panicked at src/lib.rs:59:40:
receipt template is missing
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
capture: waiting for a connection, 14 in use

thread &apos;places_an_order&apos; (2156) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:38145 did not answer in 26.906614ms
</system-err>
        </testcase>
    </testsuite>
</testsuites>
