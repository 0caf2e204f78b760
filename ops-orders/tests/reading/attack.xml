<scenario name="Ridge attack" start="2030-05-14T06:00Z">
  <terrain src="flat"/>
  <force side="friendly">
    <unit name="A CO" at="35.94,-120.87" radius="300 m">
      <platform type="AH-64D" count="4"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK CO" at="HORNET" radius="500 m">
      <platform type="T-72" count="3"/>
      <platform type="ZSU-23-4"/>
    </unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation>
      <enemy type="T-72" count="3" at="HORNET"/>
    </situation>
    <mission>Détruire the tanks in HORNET.</mission>
    <execution start="on-order">
      <move route="RED" to="BRAVO" speed="100 kt" mode="contour"/>
      <attack-by-fire from="CAIRO" into="HORNET" until="50% destroyed"/>
      <return/>
    </execution>
    <sustainment bingo-fuel="25%"/>
    <signal net="CMD"/>
    <overlay>
      <route name="RED">35.94,-120.87; 35.91,-120.92;
        BRAVO</route>
      <holding-area name="BRAVO" at="35.9,-120.97" radius="400 m"/>
      <battle-position name="CAIRO">35.9,-121; 35.91,-121; 35.91,-121.01</battle-position>
      <engagement-area name="HORNET" at="35.75,-121.25" radius="1000 m"/>
    </overlay>
  </opord>
  <release order="BN-1" time="10 min"/>
  <umpire>
    <kill entity="A CO/2" time="20 min"/>
  </umpire>
</scenario>
