<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="0" failures="1" errors="0" time="0.029889" timestamp="2026-12-30T06:33:41+00:00" hostname="ci">
<properties>
<property name="seed" value="7486"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop cart costs nothing when empty" file="./spec/shop_spec.rb" time="0.000434"></testcase>
<testcase classname="spec.shop_spec" name="Shop cart adds prices up" file="./spec/shop_spec.rb" time="0.000087"></testcase>
<testcase classname="spec.shop_spec" name="Shop checkout places an order" file="./spec/shop_spec.rb" time="0.026209"><failure message="RSpec::Expectations::MultipleExpectationsNotMetError" type="RSpec::Expectations::MultipleExpectationsNotMetError">
</failure><system-out>order 3870f750-7ad6-4e43-a988-20195343e365: asking the bank again in 5ms
</system-out></testcase>
<testcase classname="spec.shop_spec" name="Shop coupons lower the total" file="./spec/shop_spec.rb" time="0.000104"></testcase>
</testsuite>
