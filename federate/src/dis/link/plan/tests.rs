use super::*;

/// Plans on a machine with the first `count` of loopback, `eth0` and `eth1`, whose default route is by `eth1`.
fn plan(count: usize, to: &[&str], listen: Option<&str>, interface: Option<&str>) -> Result<Plan, LinkError> {
    let cards = [("lo", [127, 0, 0, 1], 8), ("eth0", [10, 0, 0, 5], 24), ("eth1", [192, 168, 1, 5], 24)].map(
        |(name, ip, bits)| Card { name: name.into(), ip: ip.into(), netmask: (!0 << (32 - bits)).into() },
    );
    let network = Network {
        destinations: to.iter().map(|to| to.parse().unwrap()).collect(),
        listen: listen.map(|listen| listen.parse().unwrap()),
        interface: interface.map(Into::into),
        ttl: None,
    };
    network.plan(&cards[..count], |_| Some(cards[2].ip))
}

#[test]
fn between_several_cards_it_asks_and_with_one_it_knows() {
    for to in ["239.1.2.3:3000", "255.255.255.255:3000"] {
        let question = plan(3, &[to], None, None).unwrap_err().to_string();
        assert!(question.contains("--interface") && question.contains("eth1 (192.168.1.5)"), "{question}");
        for (count, interface, card) in
            [(1, None, "lo"), (2, None, "eth0"), (3, Some("eth1"), "eth1"), (3, Some("10.0.0.5"), "eth0")]
        {
            assert_eq!(plan(count, &[to], None, interface).unwrap().routes[0].card.name, card);
        }
    }
}

#[test]
fn an_address_on_a_subnet_or_beyond_a_router_settles_the_card() {
    for (to, card) in
        [("10.0.0.255:3000", "eth0"), ("127.255.255.255:3000", "lo"), ("172.16.0.9:3000", "eth1")]
    {
        assert_eq!(plan(3, &[to], None, None).unwrap().routes[0].card.name, card);
    }
    assert!(matches!(plan(2, &["172.16.0.9:3000"], None, None), Err(LinkError::NoRoute { .. })));
    assert!(matches!(plan(3, &["10.0.0.255:3000"], None, Some("eth1")), Err(LinkError::OtherCard { .. })));
    assert!(matches!(plan(3, &["10.0.0.255:3000"], None, Some("eth9")), Err(LinkError::NoSuchCard { .. })));
}

#[test]
fn a_run_on_loopback_does_not_listen_to_the_network_unless_told_to() {
    let card = |to, listen| plan(3, to, listen, None).unwrap().listeners.remove(0).card;
    assert_eq!(card(&["127.255.255.255:3000"], None).as_deref(), Some("lo"));
    assert_eq!(card(&["127.0.0.1:3000"], Some("0.0.0.0:3001")), None);
    assert_eq!(card(&["127.0.0.1:3000", "10.0.0.255:3000"], None), None);
}

#[test]
fn listening_on_a_cards_address_still_hears_its_broadcasts_and_groups() {
    for (to, groups) in [("10.0.0.255:3000", 0), ("239.1.2.3:3000", 1)] {
        let listener = plan(2, &[to], Some("10.0.0.5:3000"), None).unwrap().listeners.remove(0);
        assert!(listener.on.ip().is_unspecified());
        assert_eq!((listener.card.as_deref(), listener.groups.len()), (Some("eth0"), groups));
    }
}

#[test]
fn a_destination_given_twice_is_sent_to_once_and_a_port_is_opened_once() {
    let plan = plan(3, &["10.0.0.7:3000", "10.0.0.8:3000", "10.0.0.7:3000"], None, None).unwrap();
    assert_eq!((plan.routes.len(), plan.listeners.len()), (2, 1));
}
