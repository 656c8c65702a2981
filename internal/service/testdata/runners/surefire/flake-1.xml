<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="com.example.shop.ShopTest" time="0.4" tests="4" errors="0" skipped="0" failures="1" flakes="0">
  <testcase name="emptyCartCostsNothing" classname="com.example.shop.ShopTest" time="0.053"/>
  <testcase name="pricesAddUp" classname="com.example.shop.ShopTest" time="0.023"/>
  <testcase name="couponLowersTheTotal" classname="com.example.shop.ShopTest" time="0.005"/>
  <testcase name="placesAnOrder" classname="com.example.shop.ShopTest" time="0.243">
    <failure message="order (1 failure)&#10;	com.example.shop.Shop$CheckoutException: order f0a8e825-d15e-431c-8d0b-ea3b162c56f7 could not be placed" type="org.opentest4j.MultipleFailuresError"><![CDATA[org.opentest4j.MultipleFailuresError: 
order (1 failure)
	com.example.shop.Shop$CheckoutException: order f0a8e825-d15e-431c-8d0b-ea3b162c56f7 could not be placed
	at org.junit.jupiter.api.AssertAll.assertAll(AssertAll.java:80)
	at org.junit.jupiter.api.AssertAll.assertAll(AssertAll.java:44)
	at org.junit.jupiter.api.Assertions.assertAll(Assertions.java:2961)
	at com.example.shop.ShopTest.placesAnOrder(ShopTest.java:43)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	Suppressed: com.example.shop.Shop$CheckoutException: order f0a8e825-d15e-431c-8d0b-ea3b162c56f7 could not be placed
		at com.example.shop.Shop.reserve(Shop.java:42)
		at com.example.shop.Shop.checkout(Shop.java:33)
		at com.example.shop.ShopTest.lambda$placesAnOrder$0(ShopTest.java:44)
		at org.junit.jupiter.api.AssertAll.lambda$assertAll$0(AssertAll.java:68)
		at java.base/java.util.stream.ReferencePipeline$3$1.accept(ReferencePipeline.java:197)
		at java.base/java.util.Spliterators$ArraySpliterator.forEachRemaining(Spliterators.java:992)
		at java.base/java.util.stream.AbstractPipeline.copyInto(AbstractPipeline.java:509)
		at java.base/java.util.stream.AbstractPipeline.wrapAndCopyInto(AbstractPipeline.java:499)
		at java.base/java.util.stream.ReduceOps$ReduceOp.evaluateSequential(ReduceOps.java:921)
		at java.base/java.util.stream.AbstractPipeline.evaluate(AbstractPipeline.java:234)
		at java.base/java.util.stream.ReferencePipeline.collect(ReferencePipeline.java:682)
		at org.junit.jupiter.api.AssertAll.assertAll(AssertAll.java:77)
		... 6 more
	Caused by: java.io.IOException: inventory at 127.0.0.1:33679 failed
		at com.example.shop.Shop.askInventory(Shop.java:72)
		at com.example.shop.Shop.reserve(Shop.java:40)
		... 17 more
	Caused by: java.net.SocketTimeoutException: Read timed out
		at java.base/sun.nio.ch.NioSocketImpl.timedRead(NioSocketImpl.java:288)
		at java.base/sun.nio.ch.NioSocketImpl.implRead(NioSocketImpl.java:314)
		at java.base/sun.nio.ch.NioSocketImpl.read(NioSocketImpl.java:355)
		at java.base/sun.nio.ch.NioSocketImpl$1.read(NioSocketImpl.java:808)
		at java.base/java.net.Socket$SocketInputStream.read(Socket.java:966)
		at java.base/java.net.Socket$SocketInputStream.read(Socket.java:961)
		at com.example.shop.Shop.askInventory(Shop.java:70)
		... 18 more
]]></failure>
    <system-out><![CDATA[06:31:32.245 [pool-1-thread-2] reserve: waiting for a connection
]]></system-out>
  </testcase>
</testsuite>