<!-- The order gives only an engagement area. Air defence that nobody has reported lies on the way, and the commander is lost. -->
<scenario name="Contact">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="A CO" at="36.700,-84.380">
      <platform type="AH-64D" count="8"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK CO" at="HORNET" radius="500 m">
      <platform type="T-72" count="9"/>
      <platform type="BMP-2" count="3"/>
    </unit>
    <unit name="GUNS" at="36.665,-84.280">
      <platform type="ZSU-23-4" count="2"/>
    </unit>
  </force>
  <opord id="BN-1" from="BN" to="A CO">
    <execution>
      <attack-by-fire into="HORNET"/>
    </execution>
    <overlay>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="1000 m"/>
    </overlay>
  </opord>
  <umpire>
    <radio-loss time="0 s" rate="20%"/>
    <kill time="6 min" entity="A CO/1"/>
  </umpire>
</scenario>
