<!-- A company of eight flies into the Cumberland Mountains, and attacks a tank company in the valley beyond. -->
<scenario name="Deep attack">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.690,-84.370" radius="300 m">
      <platform type="AH-64D" count="8"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK CO" at="HORNET" radius="500 m">
      <platform type="T-72" count="10"/>
      <platform type="ZSU-23-4" count="2"/>
    </unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation>
      <enemy type="T-72" count="10" at="HORNET"/>
    </situation>
    <mission>Ingress on route RED to holding area BRAVO, then attack by fire from CAIRO into HORNET.</mission>
    <execution start="now">
      <move route="RED" to="BRAVO" speed="100 kt" mode="contour"/>
      <attack-by-fire from="CAIRO" into="HORNET" until="70% destroyed"/>
      <return route="BLUE"/>
    </execution>
    <sustainment bingo-fuel="25%"/>
    <signal net="A CO CMD"/>
    <overlay>
      <route name="RED">36.690,-84.370; 36.672,-84.300; 36.648,-84.225</route>
      <route name="BLUE">36.648,-84.225; 36.700,-84.280; 36.690,-84.370</route>
      <holding-area name="BRAVO" at="36.648,-84.225" radius="400 m"/>
      <battle-position name="CAIRO" at="36.628,-84.200" radius="700 m"/>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="1000 m"/>
    </overlay>
  </opord>
</scenario>
