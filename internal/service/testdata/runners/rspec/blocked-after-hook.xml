<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="0" failures="1" errors="0" time="0.107317" timestamp="2026-12-30T06:33:41+00:00" hostname="ci">
<properties>
<property name="seed" value="63908"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop cart costs nothing when empty" file="./spec/shop_spec.rb" time="0.000560"></testcase>
<testcase classname="spec.shop_spec" name="Shop cart adds prices up" file="./spec/shop_spec.rb" time="0.000117"></testcase>
<testcase classname="spec.shop_spec" name="Shop checkout places an order" file="./spec/shop_spec.rb" time="0.102720"><failure message="RSpec::Core::MultipleExceptionError" type="RSpec::Core::MultipleExceptionError">
</failure><system-out>order 2dc69815-7a82-4184-825a-84e3a45e6a96: asking the bank again in 22ms
order 2dc69815-7a82-4184-825a-84e3a45e6a96: asking the bank again in 29ms
order 2dc69815-7a82-4184-825a-84e3a45e6a96: asking the bank again in 10ms
order 2dc69815-7a82-4184-825a-84e3a45e6a96: asking the bank again in 17ms
</system-out></testcase>
<testcase classname="spec.shop_spec" name="Shop coupons lower the total" file="./spec/shop_spec.rb" time="0.000149"></testcase>
</testsuite>
