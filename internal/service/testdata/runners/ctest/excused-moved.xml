<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="0"
	hostname=""
	time="0"
	timestamp="2026-12-30T06:34:33"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.00119178" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00108115" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.00108659" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0161543" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>[5062] asking the bank again in 15ms
/ci/shop/shop_test.c:31: check failed: status is "pending", want "paid"
</system-out>
	</testcase>
</testsuite>
