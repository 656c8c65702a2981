<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="0"
	hostname=""
	time="0"
	timestamp="2026-12-30T06:34:34"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.0015374" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00135309" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.0013526" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0226734" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>[5278] asking the bank again in 21ms
/ci/shop/shop_test.c:24: check failed: stock_left() is 10, want 9
</system-out>
	</testcase>
</testsuite>
