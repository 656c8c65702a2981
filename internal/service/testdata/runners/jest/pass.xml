<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="0" errors="0" time="0.336">
  <testsuite name="checkout" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:34:59" time="0.114" tests="1">
    <testcase classname="checkout places an order" name="checkout places an order" time="0.03">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:34:59" time="0.061" tests="2">
    <testcase classname=" an empty cart costs nothing" name=" an empty cart costs nothing" time="0.002">
    </testcase>
    <testcase classname=" prices add up" name=" prices add up" time="0">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:34:59" time="0.053" tests="1">
    <testcase classname=" a coupon lowers the total" name=" a coupon lowers the total" time="0.003">
    </testcase>
  </testsuite>
</testsuites>