<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="0" failures="0" errors="0" time="0.106469" timestamp="2026-12-30T06:33:37+00:00" hostname="ci">
<properties>
<property name="seed" value="56149"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop cart costs nothing when empty" file="./spec/shop_spec.rb" time="0.000403"></testcase>
<testcase classname="spec.shop_spec" name="Shop cart adds prices up" file="./spec/shop_spec.rb" time="0.000109"></testcase>
<testcase classname="spec.shop_spec" name="Shop checkout places an order" file="./spec/shop_spec.rb" time="0.102119"><system-out>order bdbdf6c0-e8f0-4c1b-8a83-e6c6059cd3d4: asking the bank again in 30ms
order bdbdf6c0-e8f0-4c1b-8a83-e6c6059cd3d4: asking the bank again in 30ms
order bdbdf6c0-e8f0-4c1b-8a83-e6c6059cd3d4: asking the bank again in 19ms
order bdbdf6c0-e8f0-4c1b-8a83-e6c6059cd3d4: asking the bank again in 21ms
</system-out></testcase>
<testcase classname="spec.shop_spec" name="Shop coupons lower the total" file="./spec/shop_spec.rb" time="0.000210"></testcase>
</testsuite>
