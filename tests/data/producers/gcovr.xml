<?xml version='1.0' encoding='UTF-8'?>
<!DOCTYPE coverage SYSTEM 'http://cobertura.sourceforge.net/xml/coverage-04.dtd'>
<coverage line-rate="0.7575757575757576" function-rate="0.875" branch-rate="0.5454545454545454" lines-covered="25" lines-valid="33" functions-covered="7" functions-valid="8" branches-covered="18" branches-valid="33" complexity="0.0" timestamp="1798228424" version="gcovr 5.2">
  <sources>
    <source>.</source>
  </sources>
  <packages>
    <package name="" line-rate="0.7575757575757576" function-rate="0.875" branch-rate="0.5454545454545454" complexity="0.0">
      <classes>
        <class name="demo_cpp" filename="demo.cpp" line-rate="0.7037037037037037" branch-rate="0.5161290322580645" complexity="0.0">
          <methods/>
          <lines>
            <line number="3" hits="0" branch="false"/>
            <line number="4" hits="0" branch="true" condition-coverage="0% (0/2)">
              <conditions>
                <condition number="0" type="jump" coverage="0%"/>
              </conditions>
            </line>
            <line number="7" hits="1" branch="false"/>
            <line number="8" hits="1" branch="true" condition-coverage="50% (1/2)">
              <conditions>
                <condition number="0" type="jump" coverage="50%"/>
              </conditions>
            </line>
            <line number="9" hits="0" branch="false"/>
            <line number="10" hits="1" branch="false"/>
            <line number="13" hits="5" branch="false"/>
            <line number="14" hits="5" branch="true" condition-coverage="83% (5/6)">
              <conditions>
                <condition number="0" type="jump" coverage="83%"/>
              </conditions>
            </line>
            <line number="17" hits="1" branch="false"/>
            <line number="18" hits="1" branch="false"/>
            <line number="19" hits="6" branch="true" condition-coverage="100% (2/2)">
              <conditions>
                <condition number="0" type="jump" coverage="100%"/>
              </conditions>
            </line>
            <line number="20" hits="5" branch="false"/>
            <line number="25" hits="5" branch="true" condition-coverage="66% (2/3)">
              <conditions>
                <condition number="0" type="jump" coverage="66%"/>
              </conditions>
            </line>
            <line number="26" hits="1" branch="false"/>
            <line number="27" hits="1" branch="false"/>
            <line number="28" hits="1" branch="false"/>
            <line number="29" hits="0" branch="false"/>
            <line number="30" hits="0" branch="false"/>
            <line number="33" hits="1" branch="false"/>
            <line number="35" hits="1" branch="true" condition-coverage="50% (1/2)">
              <conditions>
                <condition number="0" type="jump" coverage="50%"/>
              </conditions>
            </line>
            <line number="36" hits="0" branch="true" condition-coverage="0% (0/2)">
              <conditions>
                <condition number="0" type="jump" coverage="0%"/>
              </conditions>
            </line>
            <line number="37" hits="0" branch="false"/>
            <line number="39" hits="1" branch="true" condition-coverage="25% (1/4)">
              <conditions>
                <condition number="0" type="jump" coverage="25%"/>
              </conditions>
            </line>
            <line number="40" hits="0" branch="false"/>
            <line number="41" hits="2" branch="true" condition-coverage="50% (2/4)">
              <conditions>
                <condition number="0" type="jump" coverage="50%"/>
              </conditions>
            </line>
            <line number="42" hits="1" branch="true" condition-coverage="50% (2/4)">
              <conditions>
                <condition number="0" type="jump" coverage="50%"/>
              </conditions>
            </line>
            <line number="43" hits="1" branch="false"/>
          </lines>
        </class>
        <class name="util_h" filename="util.h" line-rate="1.0" branch-rate="1.0" complexity="0.0">
          <methods/>
          <lines>
            <line number="4" hits="4" branch="false"/>
            <line number="5" hits="4" branch="true" condition-coverage="100% (2/2)">
              <conditions>
                <condition number="0" type="jump" coverage="100%"/>
              </conditions>
            </line>
            <line number="6" hits="2" branch="false"/>
            <line number="7" hits="2" branch="false"/>
            <line number="9" hits="1" branch="false"/>
            <line number="10" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
