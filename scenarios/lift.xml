<!-- Twelve transports fetch a rifle company, meet their escort, and land it beside an enemy outpost. -->
<scenario name="Lift">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="HMM" at="36.7033,-84.3708">
      <platform type="CH-46E" count="8"/>
      <platform type="CH-53E" count="4"/>
    </unit>
    <unit name="HMLA" at="36.7058,-84.4050">
      <platform type="AH-1W" count="4"/>
    </unit>
    <unit name="K CO" at="ROBIN" radius="120 m">
      <platform type="infantry" count="180"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="OUTPOST" at="36.6090,-84.1560" radius="150 m">
      <platform type="BMP-2" count="2"/>
    </unit>
  </force>
  <opord id="MEU-1" from="MEU" to="HMM">
    <mission>Lift K CO from ROBIN to landing zone HAWK under escort.</mission>
    <execution start="now">
      <lift troops="K CO" from="ROBIN" escort="HMLA" link-up="JOIN" route="GOLD" into="HAWK" alternate="OWL"/>
      <return route="SILVER"/>
    </execution>
    <overlay>
      <landing-zone name="ROBIN" at="36.6608,-84.3617" radius="400 m"/>
      <point name="JOIN" at="36.672,-84.330"/>
      <route name="GOLD">JOIN; 36.672,-84.270; 36.648,-84.225; HAWK</route>
      <route name="SILVER">HAWK; 36.660,-84.205; 36.700,-84.280; 36.703,-84.350</route>
      <landing-zone name="HAWK" at="36.6142,-84.1658" radius="450 m"/>
      <landing-zone name="OWL" at="36.5908,-84.2158" radius="400 m"/>
    </overlay>
  </opord>
</scenario>
