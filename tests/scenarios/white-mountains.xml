<scenario name="Over the Presidential Range">
  <terrain src="../../../shared/data/terrain/N44W072.hgt"/>
  <force side="friendly"><unit name="A CO" at="44.290,-71.226"><platform type="AH-64D" count="8"/></unit></force>
  <force side="opposing">
    <unit name="TANK CO" at="HORNET" radius="500 m"><platform type="T-72" count="10"/><platform type="ZSU-23-4" count="2"/></unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation><enemy type="T-72" count="10" at="HORNET"/></situation>
    <execution><move route="RED" to="BRAVO" speed="100 kt" mode="contour"/><attack-by-fire from="CAIRO" into="HORNET"/><return route="BLUE"/></execution>
    <overlay>
      <route name="RED">44.290,-71.226; 44.270,-71.303; 44.305,-71.375</route>
      <route name="BLUE">44.305,-71.375; 44.321,-71.291; 44.290,-71.226</route>
      <holding-area name="BRAVO" at="44.305,-71.375" radius="400 m"/>
      <battle-position name="CAIRO" at="44.288,-71.405" radius="700 m"/>
      <engagement-area name="HORNET" at="44.260,-71.440" radius="1000 m"/>
    </overlay>
  </opord>
</scenario>
