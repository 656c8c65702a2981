<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="12" failures="7" errors="0" time="7.447251">
	<testsuite tests="12" failures="7" time="0.033000" name="shop" timestamp="2026-12-25T21:05:49Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="shop" name="TestRecovers" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestRecovers&#xA;    shop_test.go:23: timeout on attempt 1&#xA;--- FAIL: TestRecovers (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestNeverPasses" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestNeverPasses&#xA;    shop_test.go:27: wrong total on attempt 1&#xA;--- FAIL: TestNeverPasses (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestCart/full" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCart/full&#xA;    shop_test.go:33: no stock yet&#xA;--- FAIL: TestCart/full (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestCart" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCart&#xA;--- FAIL: TestCart (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestRecovers" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestRecovers&#xA;    shop_test.go:23: timeout on attempt 2&#xA;--- FAIL: TestRecovers (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestNeverPasses" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestNeverPasses&#xA;    shop_test.go:27: wrong total on attempt 2&#xA;--- FAIL: TestNeverPasses (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestNeverPasses" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestNeverPasses&#xA;    shop_test.go:27: wrong total on attempt 3&#xA;--- FAIL: TestNeverPasses (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop" name="TestAdds" time="0.000000"></testcase>
		<testcase classname="shop" name="TestCart/empty" time="0.000000"></testcase>
		<testcase classname="shop" name="TestCart/full" time="0.000000"></testcase>
		<testcase classname="shop" name="TestCart" time="0.000000"></testcase>
		<testcase classname="shop" name="TestRecovers" time="0.000000"></testcase>
	</testsuite>
</testsuites>