<scenario format="1" name="Format 1" start="140600Z MAY 30">
  <terrain src="demo" geoid="egm96" outside="sea"/>
  <catalogue src="catalogue-1.toml"/>
  <environment visibility="20 km" light="day" wind="5 kt" wind-from="west"/>
  <net name="GUNS" frequency="41.5 MHz"/>
  <force side="friendly">
    <unit name="A CO" at="36.648,-84.225" radius="200 m" markings="GUN#">
      <platform type="AH-64D" count="3"/>
      <crew commitment="open-minded" reconsider="2 s" fatigue="10%"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANKS" at="HORNET" radius="300 m"><platform type="T-72" count="3"/></unit>
  </force>
  <order src="orders-1.xml"/>
  <umpire>
    <radio-loss time="0 s" rate="5%"/>
    <kill time="1 min" entity="A CO/3"/>
  </umpire>
</scenario>
