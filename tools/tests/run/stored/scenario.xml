<!-- An attack, a lift and a survey at once, so that the stored files hold every kind of mind. -->
<scenario name="Three missions">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.648,-84.225"><platform type="AH-64D" count="2"/></unit>
    <unit name="HMM" at="36.7033,-84.3708"><platform type="CH-46E" count="2"/></unit>
    <unit name="HMLA" at="36.7058,-84.4050"><platform type="AH-1W" count="2"/></unit>
    <unit name="K CO" at="36.6608,-84.3617"><platform type="infantry" count="6"/></unit>
    <unit name="UAS" at="36.690,-84.370"><platform type="RQ-7" count="2"/></unit>
    <unit name="SHELL" at="36.660,-84.290"><platform type="arming truck" count="1"/></unit>
  </force>
  <force side="opposing">
    <unit name="TANKS" at="36.598,-84.160" radius="300 m"><platform type="T-72" count="3"/></unit>
  </force>
  <opord id="ATTACK" to="A CO">
    <execution><attack-by-fire into="HORNET"/><return/></execution>
    <overlay><engagement-area name="HORNET" at="36.598,-84.160" radius="700 m"/></overlay>
  </opord>
  <opord id="LIFT" to="HMM">
    <execution><lift troops="K CO" escort="HMLA" into="OWL"/><return/></execution>
    <overlay><landing-zone name="OWL" at="36.5908,-84.2158" radius="400 m"/></overlay>
  </opord>
  <opord id="SURVEY" to="UAS">
    <execution>
      <survey>
        <hard-target name="FORD" at="36.712,-84.335"/>
        <hard-target name="MILL" at="36.705,-84.290"/>
        <hard-target name="DAM" at="36.668,-84.268"/>
      </survey>
      <return/>
    </execution>
  </opord>
</scenario>
