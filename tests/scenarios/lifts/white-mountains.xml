<scenario name="White Mountains">
  <terrain src="../../../../shared/data/terrain/N44W072.hgt"/>
  <force side="friendly">
    <unit name="HMM" at="44.6893,-71.3609"><platform type="CH-46E" count="8"/><platform type="CH-53E" count="4"/></unit>
    <unit name="HMLA" at="44.7000,-71.3500"><platform type="AH-1W" count="4"/></unit>
    <unit name="K CO" at="44.6893,-71.3609" radius="200 m"><platform type="infantry" count="180"/></unit>
  </force>
  <opord id="MEU-1" from="MEU" to="HMM">
    <execution><lift troops="K CO" escort="HMLA" link-up="JOIN" route="GOLD" into="HAWK"/><return route="SILVER"/></execution>
    <overlay>
      <point name="JOIN" at="44.7149,-71.3820"/>
      <route name="GOLD">JOIN; 44.7702,-71.4043; HAWK</route>
      <route name="SILVER">HAWK; 44.7620,-71.4439; JOIN</route>
      <landing-zone name="HAWK" at="44.8173,-71.4663" radius="450 m"/>
    </overlay>
  </opord>
</scenario>
