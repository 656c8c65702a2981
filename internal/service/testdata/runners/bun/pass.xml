<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="4" assertions="4" failures="0" skipped="0" time="0.0674493">
  <testsuite name="test/cart.test.js" file="test/cart.test.js" tests="2" assertions="2" failures="0" skipped="0" time="0" hostname="ci">
    <testcase name="an empty cart costs nothing" classname="" time="0.000246" file="test/cart.test.js" line="4" assertions="1" />
    <testcase name="prices add up" classname="" time="0.000384" file="test/cart.test.js" line="8" assertions="1" />
  </testsuite>
  <testsuite name="test/checkout.test.js" file="test/checkout.test.js" tests="1" assertions="1" failures="0" skipped="0" time="0" hostname="ci">
    <testsuite name="checkout" file="test/checkout.test.js" line="4" tests="1" assertions="1" failures="0" skipped="0" time="0.031" hostname="ci">
      <testcase name="places an order" classname="checkout" time="0.031027" file="test/checkout.test.js" line="7" assertions="1" />
    </testsuite>
  </testsuite>
  <testsuite name="test/coupons.test.js" file="test/coupons.test.js" tests="1" assertions="1" failures="0" skipped="0" time="0" hostname="ci">
    <testcase name="a coupon lowers the total" classname="" time="0.000071" file="test/coupons.test.js" line="4" assertions="1" />
  </testsuite>
</testsuites>
