<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="4" failures="1" errors="0" uuid="d01bec64-1c25-444e-8e87-0f52a6512d30" timestamp="2026-12-30T06:33:53.913+00:00" time="2.011">
    <testsuite name="shop::shop" tests="4" disabled="0" errors="0" failures="1">
        <testcase name="coupon_lowers_the_total" classname="shop::shop" timestamp="2026-12-30T06:33:53.913+00:00" time="0.006">
        </testcase>
        <testcase name="empty_cart_costs_nothing" classname="shop::shop" timestamp="2026-12-30T06:33:53.913+00:00" time="0.007">
        </testcase>
        <testcase name="prices_add_up" classname="shop::shop" timestamp="2026-12-30T06:33:53.920+00:00" time="0.005">
        </testcase>
        <testcase name="places_an_order" classname="shop::shop" timestamp="2026-12-30T06:33:53.919+00:00" time="2.004">
            <failure message="thread &apos;places_an_order&apos; (2581) panicked at src/lib.rs:62:9" type="test timeout">thread &apos;places_an_order&apos; (2581) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:40579 did not answer in 49.891726ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
</system-out>
            <system-err>capture: waiting for a connection, 11 in use
capture: waiting for a connection, 4 in use

thread &apos;places_an_order&apos; (2581) panicked at src/lib.rs:62:9:
order could not be placed

Caused by:
    bank at 127.0.0.1:40579 did not answer in 49.891726ms
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
