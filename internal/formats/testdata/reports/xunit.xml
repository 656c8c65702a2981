<assemblies>
  <assembly name="/ci/Shop.dll" total="99">
    <errors><error type="assembly-cleanup"><failure exception-type="IOException"><message>locked</message></failure></error></errors>
    <collection>
      <test name="Shop.Cart.Adds" type="Shop.Cart" method="Adds" time="61.5" result="Pass"><traits><trait name="password" value="hunter2"/></traits></test>
      <test name="pays in full" type="Shop.Cart" method="Pays" result="Fail"><failure><message>dial db://u:hunter2@host</message></failure></test>
      <test name="pays in full" type="Shop.Cart" method="PaysAgain" result="Pass"/>
      <test name="Shop.Cart.Ships" type="Shop.Cart" method="Ships" result="NotRun"/>
    </collection>
  </assembly>
</assemblies>
