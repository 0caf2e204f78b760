<!-- These tanks jam missiles that are fired from far off, and nobody has told the crews.
     Fly it several times with the same experience file, and the company learns to close in. -->
<scenario name="Jammers">
  <terrain src="demo"/>
  <catalogue src="jammers.toml"/>
  <force side="friendly">
    <unit name="A CO" at="36.690,-84.370" radius="300 m">
      <platform type="AH-64D" count="8"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK CO" at="HORNET" radius="500 m">
      <platform type="T-80" count="10"/>
    </unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <situation>
      <enemy type="T-80" count="10" at="HORNET"/>
    </situation>
    <execution>
      <attack-by-fire into="HORNET" until="70% destroyed"/>
    </execution>
    <overlay>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="1000 m"/>
    </overlay>
  </opord>
</scenario>
