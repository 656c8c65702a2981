<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="0" failures="1" errors="0" time="0.094632" timestamp="2026-12-30T06:33:39+00:00" hostname="ci">
<properties>
<property name="seed" value="20185"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop cart costs nothing when empty" file="./spec/shop_spec.rb" time="0.000680"></testcase>
<testcase classname="spec.shop_spec" name="Shop cart adds prices up" file="./spec/shop_spec.rb" time="0.000141"></testcase>
<testcase classname="spec.shop_spec" name="Shop checkout places an order" file="./spec/shop_spec.rb" time="0.089069"><failure message="
expected: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;f0699fb9-d6...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}
     got: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;f0699fb9-d6...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}

(compared using ==)

Diff:
@@ -1,6 +1,6 @@
 :address =&gt; &quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;,
 :id =&gt; &quot;f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf&quot;,
-:status =&gt; :paid,
+:status =&gt; :pending,
 :total =&gt; 1650,
 :until_paid =&gt; &quot;The goods remain the property of the seller until they have been paid for in full&quot;,
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: expect(order).to eq(order.merge(status: :paid, total: 1650))

  expected: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;f0699fb9-d6...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}
       got: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;f0699fb9-d6...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}

  (compared using ==)

  Diff:
  @@ -1,6 +1,6 @@
   :address =&gt; &quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;,
   :id =&gt; &quot;f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf&quot;,
  -:status =&gt; :paid,
  +:status =&gt; :pending,
   :total =&gt; 1650,
   :until_paid =&gt; &quot;The goods remain the property of the seller until they have been paid for in full&quot;,
./spec/shop_spec.rb:25:in `block (3 levels) in &lt;top (required)&gt;&apos;
./spec/shop_spec.rb:7:in `block (2 levels) in &lt;top (required)&gt;&apos;</failure><system-out>order f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf: asking the bank again in 7ms
order f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf: asking the bank again in 22ms
order f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf: asking the bank again in 11ms
order f0699fb9-d69a-4b7a-8a49-7c3dbc270aaf: asking the bank again in 14ms
</system-out></testcase>
<testcase classname="spec.shop_spec" name="Shop coupons lower the total" file="./spec/shop_spec.rb" time="0.000178"></testcase>
</testsuite>
