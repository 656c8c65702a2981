<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="4"
	failures="1"
	disabled="0"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-30T06:34:39"
	>
	<testcase name="empty_cart" classname="empty_cart" time="0.0015319" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="total" classname="total" time="0.00146721" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="coupon" classname="coupon" time="0" status="notrun">
		<skipped message="Required Files Missing"/>
		<properties/>
		<system-out>Unable to find required file: coupons.csv</system-out>
	</testcase>
	<testcase name="checkout" classname="checkout" time="0.0227134" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>[5709] asking the bank again in 15ms
[5709] asking the bank again in 6ms
/ci/shop/shop_test.c:23: check failed: status is "pending", want "paid"
</system-out>
	</testcase>
</testsuite>
