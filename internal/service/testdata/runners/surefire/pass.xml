<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="com.example.shop.ShopTest" time="0.334" tests="4" errors="0" skipped="0" failures="0" flakes="0">
  <testcase name="emptyCartCostsNothing" classname="com.example.shop.ShopTest" time="0.075"/>
  <testcase name="pricesAddUp" classname="com.example.shop.ShopTest" time="0.004"/>
  <testcase name="couponLowersTheTotal" classname="com.example.shop.ShopTest" time="0.01"/>
  <testcase name="placesAnOrder" classname="com.example.shop.ShopTest" time="0.178">
    <system-out><![CDATA[06:31:25.277 [pool-1-thread-6] reserve: waiting for a connection
06:31:25.377 [pool-1-thread-3] reserve: waiting for a connection
06:31:25.394 [pool-1-thread-7] confirm: waiting for a connection
06:31:25.397 [pool-1-thread-5] confirm: waiting for a connection
]]></system-out>
  </testcase>
</testsuite>