<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="0"
	hostname=""
	time="2"
	timestamp="2026-12-30T06:34:36"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.00181699" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00160228" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0.00145825" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="2.00423" status="fail">
		<failure message="Timeout"/>
		<properties/>
		<system-out>[5602] asking the bank again in 25ms
/ci/shop/shop_test.c:23: check failed: status is "pending", want "paid"
</system-out>
	</testcase>
</testsuite>
