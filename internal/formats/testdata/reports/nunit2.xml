<test-results name="Shop.dll" total="99">
  <test-suite type="Namespace" name="Shop" result="Failure"><results>
    <test-suite type="TestFixture" name="Cart" result="Failure"><results>
      <test-case name="Shop.Cart.Adds(1.5,&quot;a).b&quot;)" executed="True" result="Success" success="True" time="61,5"/>
      <test-case name="Shop.Cart.Pays" executed="True" success="False"><failure><message>dial db://u:hunter2@host</message></failure></test-case>
      <test-case name="Shop.Cart.Ships" executed="True" result="Inconclusive" success="False"/>
      <test-case name="Shop.Cart.Waits" executed="False"/>
    </results></test-suite>
    <test-suite type="TestFixture" name="Till" result="Error"><failure><message>no till</message></failure></test-suite>
  </results></test-suite>
</test-results>
