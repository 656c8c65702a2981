<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="0"
	hostname=""
	time="0"
	timestamp="2026-12-30T06:34:32"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.00147587" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00142451" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.00123881" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0557832" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>[4839] asking the bank again in 11ms
[4839] asking the bank again in 5ms
[4839] asking the bank again in 22ms
[4839] asking the bank again in 16ms
/ci/shop/shop_test.c:23: check failed: status is "pending", want "paid"
</system-out>
	</testcase>
</testsuite>
