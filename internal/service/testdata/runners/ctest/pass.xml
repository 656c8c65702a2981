<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="0"
	disabled="0"
	skipped="0"
	hostname=""
	time="0"
	timestamp="2026-12-30T06:34:29"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.00169893" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00159263" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.0016033" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0691657" status="run">
		<properties/>
		<system-out>[4515] asking the bank again in 7ms
[4515] asking the bank again in 23ms
[4515] asking the bank again in 11ms
[4515] asking the bank again in 26ms
</system-out>
	</testcase>
</testsuite>
