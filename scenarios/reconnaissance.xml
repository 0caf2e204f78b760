<!-- A pair reconnoitres a route. Trucks stand on it, and air defence that nobody has reported covers a stretch of it. -->
<scenario name="Route reconnaissance">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.690,-84.370">
      <platform type="AH-64D" count="2"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="CONVOY" at="36.678,-84.325">
      <platform type="truck" count="3"/>
    </unit>
    <unit name="GUNS" at="36.648,-84.235">
      <platform type="ZSU-23-4" count="2"/>
    </unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <execution>
      <reconnoitre route="AMBER"/>
    </execution>
    <overlay>
      <route name="AMBER">36.686,-84.355; 36.672,-84.300; 36.648,-84.225; 36.610,-84.175</route>
    </overlay>
  </opord>
</scenario>
