<orders format="1">
  <opord id="BN-1" from="BN" to="A CO">
    <situation><enemy type="T-72" count="3" at="HORNET"/></situation>
    <mission>Move to BRAVO, and be ready to attack into HORNET.</mission>
    <execution start="on-order" approval="required">
      <move to="BRAVO" speed="80 kt" mode="contour"/>
    </execution>
    <sustainment bingo-fuel="25%"/>
    <signal net="GUNS" talk="selective"/>
    <overlay>
      <holding-area name="BRAVO" at="36.640,-84.215" radius="400 m"/>
      <engagement-area name="HORNET" at="36.598,-84.160" radius="700 m"/>
    </overlay>
  </opord>
  <approve order="BN-1" time="5 s"/>
  <release order="BN-1" time="10 s"/>
  <frago id="F-1" order="BN-1" time="30 s">
    <execution><attack-by-fire into="HORNET" until="100%"/><return/></execution>
  </frago>
</orders>
