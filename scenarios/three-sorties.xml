<!-- Three aircraft have four attacks to make, and an arming point with too little stock for them all.
     They take on three, and say why not the fourth. A pad fails while they are at the arming point. -->
<scenario name="Three sorties">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.690,-84.370">
      <platform type="AH-64D" count="3"/>
    </unit>
    <unit name="SHELL" at="36.660,-84.290">
      <platform type="arming truck" count="3"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="1 TANK" at="HORNET" radius="400 m"><platform type="T-72" count="12"/></unit>
    <unit name="2 TANK" at="WASP" radius="400 m"><platform type="T-72" count="12"/></unit>
    <unit name="3 TANK" at="BEE" radius="400 m"><platform type="T-72" count="12"/></unit>
    <unit name="TANK BN" at="ANT" radius="700 m"><platform type="T-72" count="40"/></unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation>
      <enemy type="T-72" count="12" at="HORNET"/>
      <enemy type="T-72" count="12" at="WASP"/>
      <enemy type="T-72" count="12" at="BEE"/>
      <enemy type="T-72" count="40" at="ANT"/>
    </situation>
    <mission>Destroy the tanks in HORNET, WASP, BEE and ANT, in that order of importance. Rearm at SHELL.</mission>
    <execution>
      <attack-by-fire into="HORNET" until="80%"/>
      <attack-by-fire into="WASP" until="80%"/>
      <attack-by-fire into="BEE" until="80%"/>
      <attack-by-fire into="ANT" until="80%"/>
    </execution>
    <overlay>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="700 m"/>
      <engagement-area name="WASP" at="36.545,-84.215" radius="700 m"/>
      <engagement-area name="BEE" at="36.690,-84.130" radius="700 m"/>
      <engagement-area name="ANT" at="36.490,-84.120" radius="1000 m"/>
    </overlay>
  </opord>
  <umpire>
    <kill entity="SHELL/2" time="39 min"/>
  </umpire>
</scenario>
