<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="0" failures="1" errors="0" time="0.089177" timestamp="2026-12-30T06:33:39+00:00" hostname="ci">
<properties>
<property name="seed" value="63052"/>
</properties>
<testcase classname="spec.shop_spec" name="Shop cart costs nothing when empty" file="./spec/shop_spec.rb" time="0.000626"></testcase>
<testcase classname="spec.shop_spec" name="Shop cart adds prices up" file="./spec/shop_spec.rb" time="0.000156"></testcase>
<testcase classname="spec.shop_spec" name="Shop checkout places an order" file="./spec/shop_spec.rb" time="0.083549"><failure message="
expected: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;16fdaaea-97...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}
     got: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;16fdaaea-97...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}

(compared using ==)

Diff:
@@ -1,6 +1,6 @@
 :address =&gt; &quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;,
 :id =&gt; &quot;16fdaaea-976e-48d9-ac68-5494494f95c6&quot;,
-:status =&gt; :paid,
+:status =&gt; :pending,
 :total =&gt; 1650,
 :until_paid =&gt; &quot;The goods remain the property of the seller until they have been paid for in full&quot;,
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: expect(order).to eq(order.merge(status: :paid, total: 1650))

  expected: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;16fdaaea-97...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}
       got: {:address=&gt;&quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;, :id=&gt;&quot;16fdaaea-97...0, :until_paid=&gt;&quot;The goods remain the property of the seller until they have been paid for in full&quot;}

  (compared using ==)

  Diff:
  @@ -1,6 +1,6 @@
   :address =&gt; &quot;Shop Ltd, 12 Market Street, Second Floor, Springfield, Example County&quot;,
   :id =&gt; &quot;16fdaaea-976e-48d9-ac68-5494494f95c6&quot;,
  -:status =&gt; :paid,
  +:status =&gt; :pending,
   :total =&gt; 1650,
   :until_paid =&gt; &quot;The goods remain the property of the seller until they have been paid for in full&quot;,
./spec/shop_spec.rb:25:in `block (3 levels) in &lt;top (required)&gt;&apos;
./spec/shop_spec.rb:7:in `block (2 levels) in &lt;top (required)&gt;&apos;</failure><system-out>order 16fdaaea-976e-48d9-ac68-5494494f95c6: asking the bank again in 9ms
order 16fdaaea-976e-48d9-ac68-5494494f95c6: asking the bank again in 17ms
order 16fdaaea-976e-48d9-ac68-5494494f95c6: asking the bank again in 13ms
order 16fdaaea-976e-48d9-ac68-5494494f95c6: asking the bank again in 12ms
</system-out></testcase>
<testcase classname="spec.shop_spec" name="Shop coupons lower the total" file="./spec/shop_spec.rb" time="0.000200"></testcase>
</testsuite>
