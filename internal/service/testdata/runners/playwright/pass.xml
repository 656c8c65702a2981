<testsuites id="" name="" tests="4" failures="0" skipped="0" errors="0" time="5.420794">
<testsuite name="cart.spec.js" timestamp="2026-12-30T06:28:22.348Z" hostname="" tests="2" failures="0" skipped="0" time="1.548" errors="0">
<testcase name="has a heading" classname="cart.spec.js" time="0.916">
</testcase>
<testcase name="lists its items" classname="cart.spec.js" time="0.632">
</testcase>
</testsuite>
<testsuite name="checkout.spec.js" timestamp="2026-12-30T06:28:22.348Z" hostname="" tests="2" failures="0" skipped="0" time="1.026" errors="0">
<testcase name="checkout › pays for an order" classname="checkout.spec.js" time="0.656">
<system-out>
<![CDATA[order 24bbfa68-5684-4b45-bcef-8098c9a164e6: quote took 57ms
]]>
</system-out>
</testcase>
<testcase name="checkout › empties the cart" classname="checkout.spec.js" time="0.37">
</testcase>
</testsuite>
</testsuites>