//! The MovingAI path-finding benchmarks, and a check of solutions that shares nothing with the solver.

use std::collections::BTreeSet;
use std::path::Path;

use sortie_behaviors::reasoning::conflict::{Journey, Network, Stop};

/// Each map, and the cost over the lower bound that LaCAM reaches on its first scenario.
pub const MAPS: [(&str, f64); 3] =
    [("random-32-32-20", 1.44), ("room-32-32-4", 1.73), ("warehouse-10-20-10-2-1", 1.31)];

pub struct Grid {
    width: usize,
    is_open: Vec<bool>,
    pub journeys: Vec<Journey>,
}

impl Grid {
    /// With a hundred journeys of a scenario, from the one at `first`.
    pub fn read(folder: &Path, map: &str, scenario: u32, first: usize) -> Self {
        let text = |name: String| std::fs::read_to_string(folder.join(name)).unwrap();
        let (rows, list) = (text(format!("{map}.map")), text(format!("{map}-random-{scenario}.scen")));
        let width = rows.lines().nth(4).unwrap().len();
        let journeys = list.lines().skip(1 + first).take(100).map(|line| {
            let numbers: Vec<usize> =
                line.split('\t').skip(4).take(4).map(|it| it.parse().unwrap()).collect();
            Journey { from: numbers[0] + width * numbers[1], at: 0, to: numbers[2] + width * numbers[3] }
        });
        let is_open = rows.lines().skip(4).flat_map(str::chars).map(|cell| cell == '.').collect();
        Self { width, is_open, journeys: journeys.collect() }
    }

    pub fn network(&self) -> Network {
        let mut network = Network::new(self.is_open.iter().map(|_| 1));
        for cell in 0..self.is_open.len() {
            for next in [cell + 1, cell + self.width].into_iter().filter(|&next| self.is_step(cell, next)) {
                network.link(cell, next, 0);
            }
        }
        network
    }

    fn is_step(&self, from: usize, to: usize) -> bool {
        let apart =
            (from % self.width).abs_diff(to % self.width) + (from / self.width).abs_diff(to / self.width);
        apart <= 1 && [from, to].iter().all(|&cell| self.is_open.get(cell) == Some(&true))
    }

    /// The sum of the arrival times, over what it would be if nobody were in anybody's way. It fails on any conflict.
    pub fn cost(&self, ways: &[Vec<Stop>]) -> f64 {
        let arrival = |way: &Vec<Stop>| way.last().unwrap().arrive;
        let at = |way: &Vec<Stop>, tick| way.iter().rfind(|stop| stop.arrive <= tick).unwrap().place;
        let end = ways.iter().map(arrival).max().unwrap();
        for tick in 0..=end {
            let steps: BTreeSet<_> = ways.iter().map(|way| (at(way, tick), at(way, tick + 1))).collect();
            assert_eq!(steps.iter().map(|step| step.0).collect::<BTreeSet<_>>().len(), self.journeys.len());
            for &(from, to) in &steps {
                assert!(
                    self.is_step(from, to) && (from == to || !steps.contains(&(to, from))),
                    "tick {tick}"
                );
            }
        }
        for (way, journey) in ways.iter().zip(&self.journeys) {
            assert_eq!((at(way, 0), at(way, end)), (journey.from, journey.to));
        }
        let bound: usize = self.journeys.iter().map(|journey| self.least_steps(journey)).sum();
        f64::from(ways.iter().map(arrival).sum::<u32>()) / bound as f64
    }

    fn least_steps(&self, journey: &Journey) -> usize {
        let (mut front, mut is_reached) = (vec![journey.from], vec![false; self.is_open.len()]);
        for steps in 0..self.is_open.len() {
            if front.contains(&journey.to) {
                return steps;
            }
            let around = |&cell: &usize| {
                [cell + 1, cell.wrapping_sub(1), cell + self.width, cell.wrapping_sub(self.width)]
                    .into_iter()
                    .filter(move |&next| next < self.is_open.len() && self.is_step(cell, next))
            };
            front = front
                .iter()
                .flat_map(around)
                .filter(|&next| !std::mem::replace(&mut is_reached[next], true))
                .collect();
        }
        panic!("{journey:?} has no way")
    }
}
