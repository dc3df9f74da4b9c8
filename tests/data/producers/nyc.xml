<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="8" lines-covered="6" line-rate="0.75" branches-valid="5" branches-covered="3" branch-rate="0.6" timestamp="1798228426880" complexity="0" version="0.1">
  <sources>
    <source>/src</source>
  </sources>
  <packages>
    <package name="main" line-rate="0.75" branch-rate="0.6">
      <classes>
        <class name="cart.js" filename="cart.js" line-rate="0.75" branch-rate="0.6">
          <methods>
            <method name="total" hits="1" signature="()V">
              <lines>
                <line number="1" hits="1"/>
              </lines>
            </method>
            <method name="(anonymous_1)" hits="3" signature="()V">
              <lines>
                <line number="3" hits="3"/>
              </lines>
            </method>
            <method name="unused" hits="0" signature="()V">
              <lines>
                <line number="12" hits="0"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="1" branch="false"/>
            <line number="4" hits="3" branch="true" condition-coverage="50% (1/2)"/>
            <line number="6" hits="1" branch="true" condition-coverage="50% (1/2)"/>
            <line number="7" hits="0" branch="false"/>
            <line number="9" hits="1" branch="false"/>
            <line number="13" hits="0" branch="false"/>
            <line number="16" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
