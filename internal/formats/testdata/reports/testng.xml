<testng-results>
  <suite name="all">
    <test name="chrome">
      <class name="shop.Cart">
        <test-method name="open" is-config="true" status="PASS"/>
        <test-method name="adds" status="PASS" duration-ms="61500"/>
        <test-method name="pays" status="SKIP" retried="true">
          <params><param><value>shop.Card@1b6d3586</value></param><param><value>1</value></param></params>
          <exception class="Error"><message>Error: dial db://u:hunter2@host</message></exception>
        </test-method>
        <test-method name="pays" status="FAIL"><params><param><value>shop.Card@4554617c</value></param><param><value>2</value></param></params></test-method>
        <test-method name="pays" status="PASS"><params><param><value>shop.Card@74a14482</value></param><param><value>1</value></param></params></test-method>
        <test-method name="ships" status="SKIP" retried="true"><params><param><value>10:01</value></param></params></test-method>
        <test-method name="ships" status="PASS"><params><param><value>10:02</value></param></params></test-method>
        <test-method name="waits" status="SKIP" retried="true"/>
      </class>
    </test>
    <test name="firefox">
      <class name="shop.Cart">
        <test-method name="open" is-config="true" status="FAIL"><exception class="java.io.IOException"/></test-method>
        <test-method name="adds" status="SKIP"/>
      </class>
    </test>
  </suite>
</testng-results>
