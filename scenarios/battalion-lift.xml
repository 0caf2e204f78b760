<!-- Three packages lift a battalion by one route. The first two share a zone, so their commanders must take turns. -->
<scenario name="Battalion lift">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="HMM-1" at="36.6608,-84.3617">
      <platform type="CH-46E" count="8"/>
      <platform type="CH-53E" count="4"/>
    </unit>
    <unit name="HMLA-1" at="36.6700,-84.3750">
      <platform type="AH-1W" count="4"/>
    </unit>
    <unit name="I CO" at="36.6608,-84.3617" radius="150 m">
      <platform type="infantry" count="180"/>
    </unit>
    <unit name="HMM-2" at="36.6625,-84.3967">
      <platform type="CH-46E" count="8"/>
      <platform type="CH-53E" count="4"/>
    </unit>
    <unit name="HMLA-2" at="36.6750,-84.4000">
      <platform type="AH-1W" count="4"/>
    </unit>
    <unit name="K CO" at="36.6625,-84.3967" radius="150 m">
      <platform type="infantry" count="180"/>
    </unit>
    <unit name="HMM-3" at="36.7033,-84.3708">
      <platform type="CH-46E" count="8"/>
      <platform type="CH-53E" count="4"/>
    </unit>
    <unit name="HMLA-3" at="36.7058,-84.4050">
      <platform type="AH-1W" count="4"/>
    </unit>
    <unit name="L CO" at="36.7033,-84.3708" radius="150 m">
      <platform type="infantry" count="180"/>
    </unit>
  </force>
  <opord id="MEU-2" from="MEU" to="HMM-1; HMM-2; HMM-3">
    <mission>Lift I CO and K CO to HAWK, and L CO to OWL.</mission>
    <execution start="now">
      <lift troops="I CO; K CO" escort="HMLA-1; HMLA-2" link-up="JOIN" route="GOLD" into="HAWK"/>
      <lift troops="L CO" escort="HMLA-3" link-up="JOIN" route="GOLD" into="OWL"/>
      <return route="SILVER"/>
    </execution>
    <overlay>
      <point name="JOIN" at="36.672,-84.330"/>
      <route name="GOLD">JOIN; 36.672,-84.270; 36.648,-84.225</route>
      <route name="SILVER">36.660,-84.190; 36.705,-84.270; 36.703,-84.340</route>
      <landing-zone name="HAWK" at="36.6142,-84.1658" radius="450 m"/>
      <landing-zone name="OWL" at="36.5908,-84.2158" radius="400 m"/>
    </overlay>
  </opord>
</scenario>
