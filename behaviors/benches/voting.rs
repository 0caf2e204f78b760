//! Sortie's side of `voting.py`. Reads lines of `party vote=y ...`, learns all but the last hundred, and prints
//! how many of those it guesses right and the seconds that learning took.

use std::io;
use std::time::Instant;

use sortie_behaviors::reasoning::learning::{Attempt, Experience, Tally};

const HELD_OUT: usize = 100;

fn main() -> io::Result<()> {
    let record = |line: &str| {
        let votes = line.split(' ').filter_map(|word| word.split_once('='));
        let attempt = votes.fold(Attempt::new("vote"), |attempt, (name, value)| attempt.with(name, value));
        (attempt, line.starts_with("democrat"))
    };
    let records: Vec<_> = io::read_to_string(io::stdin())?.lines().map(record).collect();
    let (lessons, tests) = records.split_at(records.len().saturating_sub(HELD_OUT));

    let (mut experience, start) = (Experience::default(), Instant::now());
    lessons
        .iter()
        .for_each(|(attempt, is_democrat)| experience.record(attempt, Tally::of(*is_democrat, 0.5)));
    let seconds = start.elapsed().as_secs_f64();
    let right =
        tests.iter().filter(|(attempt, is_democrat)| (experience.chance(attempt) > 0.5) == *is_democrat);
    println!("{} {seconds}", right.count());
    Ok(())
}
