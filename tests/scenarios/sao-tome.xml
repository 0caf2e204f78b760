<scenario name="São Tomé">
  <terrain src="../../../shared/data/terrain/n00_e006_3arc_v2.dt1"/>
  <force side="friendly"><unit name="A CO" at="0.378028,6.623799"><platform type="AH-64D" count="8"/></unit></force>
  <force side="opposing">
    <unit name="TANK CO" at="0.221426,6.565652" radius="500 m"><platform type="T-72" count="10"/><platform type="ZSU-23-4" count="2"/></unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation><enemy type="T-72" count="10" at="HORNET"/></situation>
    <execution><move route="RED" to="BRAVO" speed="100 kt" mode="contour"/><attack-by-fire from="CAIRO" into="HORNET"/><return route="BLUE"/></execution>
    <signal net="A CO CMD"/>
    <overlay>
      <route name="RED">0.378028,6.623799; 0.333898,6.598782; 0.278073,6.581890</route>
      <route name="BLUE">0.278073,6.581890; 0.328198,6.613928; 0.378028,6.623799</route>
      <holding-area name="BRAVO" at="0.278073,6.581890" radius="400 m"/>
      <battle-position name="CAIRO" at="0.258799,6.574096" radius="700 m"/>
      <engagement-area name="HORNET" at="0.221426,6.565652" radius="1000 m"/>
    </overlay>
  </opord>
</scenario>
