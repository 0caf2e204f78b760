//! The conflict solver alone.

use sortie_behaviors::reasoning::conflict::{Journey, Network, Stop};
use sortie_tests::mapf::{Grid, MAPS};
use sortie_tests::shared_data;

/// The example of the paper on UAV mission planning, in which node 4 takes two ticks.
fn example() -> (Network, [Journey; 2]) {
    let mut network = Network::new([1, 1, 1, 1, 2, 1]);
    for (one, other, ticks) in [(3, 4, 4), (0, 4, 4), (4, 2, 5), (2, 5, 3)] {
        network.link(one, other, ticks);
    }
    (network, [Journey { from: 3, at: 1, to: 5 }, Journey { from: 0, at: 2, to: 2 }])
}

fn place_at(way: &[Stop], tick: u32) -> Option<usize> {
    way.iter().find(|stop| (stop.arrive..stop.leave).contains(&tick)).map(|stop| stop.place)
}

fn arrivals(ways: &[Vec<Stop>]) -> Vec<u32> {
    ways.iter().map(|way| way.last().unwrap().arrive).collect()
}

#[test]
fn without_the_solver_the_papers_two_aircraft_meet_at_node_4() {
    let (network, journeys) = example();
    let [one, other] = journeys.map(|journey| network.solve(&[journey]).unwrap().remove(0));
    let meeting = (0..20).find_map(|tick| {
        Some((tick, place_at(&one, tick).filter(|&at| place_at(&other, tick) == Some(at))?))
    });
    assert_eq!(meeting, Some((7, 4)));
}

#[test]
fn with_the_solver_they_arrive_at_ticks_17_and_18() {
    let (network, journeys) = example();
    let ways = network.solve(&journeys).unwrap();
    assert_eq!(arrivals(&ways), [17, 18]);
    let stays: Vec<_> = ways[1][..2].iter().map(|stop| (stop.place, stop.leave - stop.arrive)).collect();
    assert_eq!(stays, [(0, 1 + 1), (4, 2 + 3)]);
}

#[test]
fn another_route_is_taken_only_if_it_beats_waiting() {
    for (bypass_ticks, stops, arrival) in [(14, 2, 17), (16, 3, 18)] {
        let (mut network, journeys) = example();
        network.link(0, 2, bypass_ticks);
        let ways = network.solve(&journeys).unwrap();
        assert_eq!((ways[1].len(), arrivals(&ways)[1]), (stops, arrival));
    }
}

#[test]
fn two_who_cannot_pass_each_other_get_no_ways() {
    let mut network = Network::new([1; 3]);
    network.link(0, 1, 0);
    network.link(1, 2, 0);
    assert!(network.solve(&[Journey { from: 0, at: 0, to: 2 }, Journey { from: 2, at: 0, to: 0 }]).is_none());
}

#[test]
fn a_hundred_agents_cross_each_benchmark_map_at_less_cost_than_lacam() {
    let Some(folder) = shared_data("planning/mapf") else { return };
    for (map, peer) in MAPS {
        for scenario in [1, 2] {
            let grid = Grid::read(&folder, map, scenario, 0);
            let cost = grid.cost(&grid.network().solve(&grid.journeys).unwrap());
            assert!(cost < peer, "{map}, scenario {scenario}: {cost}");
        }
    }
}
