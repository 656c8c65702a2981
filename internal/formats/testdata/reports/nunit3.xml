<test-run result="Failed">
  <test-suite type="Assembly" name="Shop.dll" fullname="C:\ci\Shop.dll" result="Failed" site="Child">
    <settings><setting name="DeployToken" value="hunter2"/></settings>
    <test-suite type="TestFixture" name="Cart(1.5)" fullname="Shop.Cart(1.5)" result="Failed" site="TearDown">
      <failure><message>TearDown : IOException</message></failure>
      <test-case name="Adds" fullname="Shop.Cart(1.5).Adds" classname="Shop.Cart" result="Warning" duration="61.5"/>
      <test-case name="Pays" fullname="Shop.Cart(1.5).Pays" classname="Shop.Cart" result="Failed" label="Error">
        <failure><message><![CDATA[dial db://u:hunter2@host]]></message><stack-trace>at Shop.Cart.Pays()</stack-trace></failure>
      </test-case>
      <test-case name="Ships" fullname="Shop.Cart(1.5).Ships" result="Skipped" label="Ignored"><reason><message>later</message></reason></test-case>
    </test-suite>
    <test-suite type="TestFixture" name="Till" fullname="Shop.Till" result="Failed" label="Invalid">
      <failure><message>No suitable constructor was found</message></failure>
    </test-suite>
  </test-suite>
</test-run>
