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
	<testcase name="empty_cart" classname="empty_cart" time="0.00124017" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.0011428" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.00126881" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0395353" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>[5170] asking the bank again in 15ms
[5170] asking the bank again in 23ms
/ci/shop/shop_test.c:23: check failed: status is "declined", want "paid"
</system-out>
	</testcase>
</testsuite>
