//! Operator probability trees, and the lifter of Garland's MOVERS-WORLD.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_behaviors::reasoning::learning::*;

fn lift(name: &str, size: [u32; 3]) -> Attempt {
    let [height, width, depth] = size.map(|it| it.to_string());
    Attempt::new("lift").by("box", name).with("height", &height).with("width", &width).with("depth", &depth)
}

/// Nobody can lift a box alone if any side is 3, or all are 2.
fn try_lifting(experience: &mut Experience, name: &str, size: [u32; 3]) {
    experience.record(&lift(name, size), Tally::of(!size.contains(&3) && size != [2; 3], 0.5));
}

fn percent(chance: f64) -> String {
    format!("{:.1}", 100.0 * chance)
}

#[test]
fn each_failure_gives_the_papers_percentage() {
    let mut experience = Experience::default();
    for (number, expected) in ["50.0", "25.0", "16.7", "10.0", "5.6", "2.9"].into_iter().enumerate() {
        assert_eq!(percent(experience.chance(&lift("new", [2; 3]))), expected);
        try_lifting(&mut experience, &number.to_string(), [2; 3]);
    }
}

#[test]
fn one_specific_failure_among_two_changes_nothing_and_more_do() {
    let mut experience = Experience::default();
    for (number, size) in [[1, 1, 1], [2, 1, 1], [1, 2, 1], [2, 2, 1], [1, 1, 3]].into_iter().enumerate() {
        try_lifting(&mut experience, &number.to_string(), size);
    }
    let mut stubborn = experience.clone();
    ["LBOX1", "LBOX2"].into_iter().for_each(|name| try_lifting(&mut experience, name, [2; 3]));
    assert_eq!(percent(experience.chance(&lift("LBOX3", [2; 3]))), "16.7");
    assert_eq!(percent(experience.chance(&lift("LBOX1", [2; 3]))), "16.7");
    ["LBOX1", "LBOX1"].into_iter().for_each(|name| try_lifting(&mut stubborn, name, [2; 3]));
    assert_eq!(percent(stubborn.chance(&lift("LBOX3", [2; 3]))), "16.7");
    assert_eq!(percent(stubborn.chance(&lift("LBOX1", [2; 3]))), "10.0");
}

#[test]
fn a_lifter_who_fails_once_asks_for_help_with_that_box_and_its_like() {
    let lifts_alone = |experience: &Experience, name, size| {
        let together = Attempt { action: "lift-together".into(), ..lift(name, size) };
        let helped = chance_of_all([Attempt::new("ask"), together].map(|step| experience.chance(&step)));
        experience.chance(&lift(name, size)) > helped
    };
    let mut experience = Experience::default();
    assert!(lifts_alone(&experience, "LBOX1", [3, 2, 2]));
    try_lifting(&mut experience, "SBOX1", [1, 1, 1]);
    try_lifting(&mut experience, "LBOX1", [3, 2, 2]);
    for (name, size) in [("LBOX1", [3, 2, 2]), ("LBOX2", [3, 2, 2]), ("LBOX3", [3, 2, 3])] {
        assert!(!lifts_alone(&experience, name, size), "{name}");
    }
    assert!(lifts_alone(&experience, "SBOX2", [1, 1, 2]));
}

#[test]
fn a_specific_failure_outweighs_general_success() {
    let mut experience = Experience::default();
    (0..10).for_each(|number| try_lifting(&mut experience, &number.to_string(), [1; 3]));
    experience.record(&lift("nailed down", [1; 3]), Tally::of(false, 0.5));
    assert!(experience.chance(&lift("nailed down", [1; 3])) < 0.5);
    assert!(experience.chance(&lift("another", [1; 3])) > 0.9);
}

#[test]
fn an_expectation_survives_luck_and_yields_to_evidence() {
    let dice = &mut Pcg32::seed_from_u64(1);
    let mut after = |truth: f64, trials: u32| {
        let mut experience = Experience::default();
        (0..trials)
            .for_each(|_| experience.record(&lift("a", [1; 3]), Tally::of(dice.random_bool(truth), 0.7)));
        [[1, 1, 1], [1, 1, 2], [2, 2, 2]].map(|size| experience.revise(&lift("a", size), 0.7))
    };
    let misled = (0..200).filter(|_| (after(0.7, 10)[0] - 0.7).abs() > 0.1).count();
    assert!(misled <= 4, "{misled}");
    let [same, similar, unlike] = after(0.1, 40);
    assert!(same < 0.2 && (0.5..0.65).contains(&similar) && unlike == 0.7, "{same} {similar} {unlike}");
}

#[test]
fn its_records_make_the_same_trees_again() {
    let (dice, mut experience) = (&mut Pcg32::seed_from_u64(2), Experience::default());
    for number in 0..500 {
        try_lifting(&mut experience, &(number % 7).to_string(), [(); 3].map(|()| dice.random_range(1..6)));
    }
    assert_eq!(Experience::from_iter(experience.records()), experience);
    let (_, root) = experience.outline().next().unwrap();
    assert_eq!((root.tally.trials, root.features["depth"].values().sum::<u64>()), (500, 500));
}
