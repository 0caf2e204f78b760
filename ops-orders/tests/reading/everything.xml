<scenario name="Everything" start="140600Z MAY 30">
  <terrain src="flat" geoid="-32 m" outside="sea"/>
  <environment visibility="3 nm" light="dusk" wind="12 kt" wind-from="north-west"/>
  <hostility between="friendly" and="5" hostile="no"/>
  <agreement position-threshold="2 m" attitude-threshold="5 deg" heartbeat="4 s" transmitter-heartbeat="2 s" aircraft-expiry="20 s" expiry="3 min"/>
  <net name="GUNS" frequency="41.55 MHz"/>
  <force side="friendly">
    <unit name="SHIP" at="35.7,-121.4"><platform type="LHA"/></unit>
    <unit name="HMM" aboard="SHIP" entity-numbers="100"><platform type="CH-46E" count="2"/><platform type="CH-53E"/></unit>
    <unit name="K CO" aboard="SHIP"><platform type="infantry" count="12"/></unit>
    <unit name="A long-named company" at="10S FE 92000 79000" radius="1000 ft" dis-type="1.2.224.20.1.0.0">
      <platform type="AH-64D" count="2"/>
      <crew commitment="blind" reconsider="2500 ms" fatigue="33%"/>
    </unit>
    <unit name="UAS" at="35.8,-121" markings="EYE#"><platform type="RQ-7" count="2"/></unit>
    <unit name="THEIRS" remote="1:2:3"/>
  </force>
  <force id="5"><unit name="TANKS" at="HORNET"><platform type="T-72" count="3"/></unit></force>
  <overlay>
    <line name="PL RED">35.8,-121; 36,-121</line>
    <closed-area name="TOWN" at="36.2,-121" radius="2 km" active-from="10 min" active-until="2030-05-14T08:00Z"/>
  </overlay>
  <opord id="1" from="BN" to="A long-named company">
    <situation><enemy type="T-72" count="3" at="HORNET"/></situation>
    <mission>Attack &amp; return.</mission>
    <execution start="on-order" approval="required">
      <move route="START; 35°54'N 120°58'W" to="35.9,-120.97" speed="180 km/h" mode="NOE" on-contact="destroy"/>
      <attack-by-fire from="35.9,-121; 35.91,-121; 35.91,-121.01" into="HORNET" until="all"/>
      <reconnoitre route="BLUE" speed="40 kt" mode="low-level"/>
      <return route="BLUE" speed="97 kt" on-contact="bypass"/>
    </execution>
    <sustainment bingo-fuel="25%"/>
    <signal net="GUNS" talk="silence"/>
    <overlay>
      <point name="START" at="35.94,-120.87"/>
      <route name="BLUE" floor="50 ft" ceiling="300 ft">35.9,-120.97; START</route>
      <engagement-area name="HORNET" at="35.915,-121.045" radius="1 km"/>
      <landing-zone name="HAWK" at="35.88,-121.22" radius="450 m"/>
    </overlay>
  </opord>
  <opord id="2" to="HMM">
    <execution start="140630Z MAY 30" after="1" delay="90 s">
      <lift troops="K CO" escort="A long-named company" link-up="START" route="BLUE" into="HAWK" alternate="35.87,-121.2; START" mode="contour"/>
      <unsupported name="DEFEND"/>
    </execution>
  </opord>
  <opord id="3" to="UAS">
    <execution start="5 min">
      <survey height="400 m" within="1 h">
        <hard-target name="BRIDGE" at="35.81,-121" payload="infrared"/>
        <soft-target at="START" radius="200 m" after="BRIDGE"/>
        <multi-soft-target name="EITHER" at="35.82,-121; HAWK"/>
        <dead-target name="MAST" at="35.83,-121.03" radius="300 m"/>
        <dead-target at="HORNET"/>
      </survey>
    </execution>
  </opord>
  <umpire>
    <add time="1 min" side="neutral"><unit name="BUS" at="35.9,-120.9"><platform type="truck" count="2"/></unit></add>
    <kill time="2 min" unit="BUS" entity="TANKS/2"/>
    <revive time="3 min" entity="TANKS/2"/>
    <move time="4 min" unit="TANKS" to="START"/>
    <remove time="5 min" unit="BUS"/>
    <invulnerable time="0" unit="HMM"/>
    <disarm time="6 min" unit="TANKS"/>
    <resupply time="7 min" unit="TANKS"/>
    <mute time="8 min" entity="HMM/1"/>
    <split-net time="9 min" entity="UAS/1"/>
    <rejoin-net time="10 min" entity="UAS/1"/>
    <silence-controller time="11 min" unit="UAS"/>
    <restore-controller time="12 min" unit="UAS"/>
    <radio-loss time="13 min" rate="12.5%"/>
  </umpire>
  <reject order="1" time="1 min"/>
  <approve order="1" time="2 min"/>
  <release order="1" time="3 min"/>
  <frago id="F-1" order="1" time="20 min">
    <situation><enemy type="BMP-2" at="HORNET"/></situation>
    <attack-by-fire into="HORNET"/>
    <overlay><engagement-area name="HORNET" at="35.95,-121.06" radius="800 m"/></overlay>
  </frago>
</scenario>
