<scenario name="São Tomé">
  <terrain src="../../../../shared/data/terrain/n00_e006_3arc_v2.dt1"/>
  <force side="friendly">
    <unit name="LHA" at="0.4722,6.6414"><platform type="LHA"/></unit>
    <unit name="LHD" at="0.4655,6.5970"><platform type="LHD"/></unit>
    <unit name="HMM" aboard="LHA"><platform type="CH-46E" count="8"/><platform type="CH-53E" count="4"/></unit>
    <unit name="HMLA" aboard="LHD"><platform type="AH-1W" count="4"/></unit>
    <unit name="K CO" aboard="LHA"><platform type="infantry" count="180"/></unit>
  </force>
  <opord id="MEU-1" from="MEU" to="HMM">
    <execution><lift troops="K CO" escort="HMLA" link-up="JOIN" route="GOLD" into="HAWK"/><return route="SILVER"/></execution>
    <overlay>
      <point name="JOIN" at="0.4423,6.6459"/>
      <route name="GOLD">JOIN; 0.3814,6.6368; HAWK</route>
      <route name="SILVER">HAWK; 0.3838,6.6728; JOIN</route>
      <landing-zone name="HAWK" at="0.3229,6.6637" radius="450 m"/>
    </overlay>
  </opord>
  <opord id="SAIL" to="LHA"><execution><move to="0.4722,6.7600" speed="12 kt"/></execution></opord>
</scenario>
