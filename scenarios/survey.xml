<!-- Seven unmanned aircraft share out a survey. Then the controller falls silent, and one of them is lost. -->
<scenario name="Survey">
  <terrain src="demo"/>
  <force side="friendly">
    <unit name="UAS" at="36.690,-84.370">
      <platform type="RQ-7" count="6"/>
      <platform type="MQ-8B" count="1"/>
    </unit>
  </force>
  <force side="opposing">
    <unit name="TANK PL" at="36.638,-84.238" radius="300 m">
      <platform type="T-72" count="4"/>
    </unit>
  </force>
  <opord id="UAS-1" from="BN" to="UAS">
    <mission>Observe the valley's crossings, supply the outpost, and stay out of the range.</mission>
    <execution start="now">
      <survey>
        <hard-target name="FORD" at="36.712,-84.335"/>
        <hard-target name="MILL" at="36.705,-84.290"/>
        <hard-target name="QUARRY" at="36.690,-84.262"/>
        <hard-target name="DAM" at="36.668,-84.268"/>
        <hard-target name="JUNCTION" at="36.642,-84.262"/>
        <hard-target name="BRIDGE" at="36.628,-84.292"/>
        <hard-target name="TUNNEL" at="36.612,-84.318"/>
        <hard-target name="SADDLE" at="36.632,-84.338"/>
        <hard-target name="MINE" at="36.606,-84.366"/>
        <hard-target name="TOWER" at="36.640,-84.388"/>
        <hard-target name="DROP ZONE" at="36.664,-84.362"/>
        <hard-target name="OUTPOST" at="36.655,-84.352" action="drop" after="DROP ZONE"/>
        <hard-target name="WOOD" at="36.676,-84.345" payload="radar"/>
        <soft-target name="FARM" at="36.718,-84.385"/>
        <soft-target name="LAKE" at="36.596,-84.335"/>
        <multi-soft-target name="ROAD" at="36.700,-84.310; 36.655,-84.280; 36.615,-84.385"/>
        <dead-target at="RANGE"/>
      </survey>
      <return/>
    </execution>
    <overlay>
      <area name="RANGE" at="36.668,-84.312" radius="1500 m"/>
    </overlay>
  </opord>
  <umpire>
    <silence-controller unit="UAS" time="1 min"/>
    <kill entity="UAS/2" time="2 min"/>
    <restore-controller unit="UAS" time="4 min"/>
  </umpire>
</scenario>
