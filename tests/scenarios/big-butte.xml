<scenario name="Big Butte, on a UTM GeoTIFF">
  <terrain src="../../../shared/data/terrain/utm_big_butte.tif"/>
  <force side="friendly"><unit name="A CO" at="43.334626,-112.972627"><platform type="AH-64D" count="8"/></unit></force>
  <force side="opposing">
    <unit name="TANK CO" at="43.424464,-113.118851" radius="500 m"><platform type="T-72" count="10"/><platform type="ZSU-23-4" count="2"/></unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation><enemy type="T-72" count="10" at="HORNET"/></situation>
    <execution><move route="RED" to="BRAVO" speed="100 kt" mode="contour"/><attack-by-fire from="CAIRO" into="HORNET"/><return route="BLUE"/></execution>
    <signal net="A CO CMD"/>
    <overlay>
      <route name="RED">43.334626,-112.972627; 43.367773,-113.009322; 43.390215,-113.053505</route>
      <route name="BLUE">43.390215,-113.053505; 43.355382,-113.023620; 43.334626,-112.972627</route>
      <holding-area name="BRAVO" at="43.390215,-113.053505" radius="400 m"/>
      <battle-position name="CAIRO" at="43.398628,-113.080898" radius="700 m"/>
      <engagement-area name="HORNET" at="43.424464,-113.118851" radius="1000 m"/>
    </overlay>
  </opord>
</scenario>
