<!-- One order sends three companies down one route, to one battle position, against one enemy. The battalion sorts them out. -->
<scenario name="Battalion attack">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.690,-84.370">
      <platform type="AH-64D" count="6"/>
    </unit>
    <unit name="B CO" at="36.700,-84.378">
      <platform type="AH-64D" count="6"/>
    </unit>
    <unit name="C CO" at="36.682,-84.382">
      <platform type="AH-64D" count="6"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK BN" at="HORNET" radius="1000 m">
      <platform type="T-72" count="31"/>
      <platform type="BMP-2" count="10"/>
      <platform type="ZSU-23-4" count="4"/>
    </unit>
  </force>
  <opord id="ATK-1" from="1 BN" to="A CO; B CO; C CO">
    <situation>
      <enemy type="T-72" count="31" at="HORNET"/>
      <enemy type="BMP-2" count="10" at="HORNET"/>
    </situation>
    <mission>The battalion destroys the tank battalion in HORNET.</mission>
    <execution start="now">
      <move route="RED" to="BRAVO" speed="100 kt" mode="contour"/>
      <attack-by-fire from="CAIRO" into="HORNET" until="70% destroyed"/>
      <return route="BLUE"/>
    </execution>
    <overlay>
      <route name="RED">36.688,-84.355; 36.672,-84.300; 36.655,-84.245</route>
      <route name="BLUE">36.665,-84.235; 36.700,-84.280; 36.700,-84.350</route>
      <holding-area name="BRAVO" at="36.648,-84.225" radius="400 m"/>
      <battle-position name="CAIRO" at="36.628,-84.200" radius="700 m"/>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="1200 m"/>
    </overlay>
  </opord>
</scenario>
