//! Two runs, each on a host of its own, that fight each other.

use crate::lab::{GROUP, Lab};
use crate::*;

pub const BLUE: &str = r#"<scenario>
  <terrain src="flat"/>
  <force side="friendly">
    <unit name="A CO" at="36.5,-84.5"><platform type="AH-64D" count="8"/></unit>
  </force>
  <opord id="BN-1" to="A CO">
    <execution start="40 s"><attack-by-fire into="HORNET"/></execution>
    <overlay><engagement-area name="HORNET" at="36.58,-84.5" radius="500 m"/></overlay>
  </opord>
  <force side="friendly">
    <unit name="OUTPOST" at="36.58,-84.49"><platform type="BMP-2" count="2"/></unit>
  </force>
</scenario>"#;
/// The tanks have the outpost in reach from the start.
pub const RED: &str = r#"<scenario>
  <terrain src="flat"/>
  <force side="opposing">
    <unit name="TANKS" at="36.58,-84.5"><platform type="T-72" count="6"/></unit>
  </force>
</scenario>"#;
const LOSE_A_FIFTH: &str = "add table ip lossy; add chain ip lossy in { type filter hook input priority 0; }; \
                            add rule ip lossy in udp dport 3000 numgen random mod 5 0 drop";

/// Blue is on host `a`. It fights until its order has ended, and then leaves.
fn fight(red_host: &str, link: &str, is_lossy: bool) {
    let (lab, blue, red) = (Lab::new(), Desk::new(BLUE), Desk::new(RED));
    for host in ["a", red_host].into_iter().filter(|_| is_lossy) {
        succeed(&mut lab.on(host, Command::new("/usr/sbin/nft").arg(LOSE_A_FIFTH)));
    }
    let start = |host, desk: &Desk| Running::sortie(lab.on(host, &desk.run(&format!("{link} --speed 40"))));
    let mut defender = start(red_host, &red);
    defender.line_with("listening on");
    let mut attacker = start("a", &blue);
    let ending = attacker.line_with("BN-1: ");
    attacker.interrupt();
    std::thread::sleep(std::time::Duration::from_millis(300));
    let heard = defender.interrupt();

    let story = format!("{link}: {} {} {heard}", blue.summary(), red.summary());
    assert!(ending.contains("BN-1: achieved"), "{story}");
    assert!(red.summary()["units"][0]["lost"].as_u64() >= Some(5), "{story}");
    assert!(blue.summary()["units"][1]["lost"].as_u64() >= Some(1), "{story}");
    assert!(heard.contains(", 0 remote entities"), "{story}");

    let states = |desk: &Desk| {
        let pdus = json_lines(&succeed(&mut desk.sortie("dis dump run/traffic.pcap --json")));
        pdus.iter().filter(|pdu| pdu["marking"].as_str().is_some_and(|it| it.starts_with("A CO"))).count()
            as f64
    };
    let arrived = states(&red) / states(&blue);
    assert!(if is_lossy { (0.7..0.9).contains(&arrived) } else { arrived == 1.0 }, "{link}: {arrived}");
}

fn fight_on_every_kind_of_network(is_lossy: bool) {
    let networks = [
        ("b", "--dis 10.0.1.255".into()),
        ("b", format!("--dis {GROUP}")),
        ("c", format!("--dis {GROUP} --ttl 2")),
    ];
    side_by_side(networks, |(red_host, link)| fight(red_host, &link, is_lossy));
}

#[test]
fn two_federates_fight_over_broadcast_multicast_and_a_router() {
    fight_on_every_kind_of_network(false);
}

#[test]
fn with_a_fifth_of_the_packets_lost_the_fight_still_ends_and_leaves_no_ghost() {
    fight_on_every_kind_of_network(true);
}
