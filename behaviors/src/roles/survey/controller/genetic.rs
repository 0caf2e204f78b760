//! The genetic algorithm that shares the targets out. An individual is a tour for each aircraft.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use crate::roles::survey::least;
use crate::roles::survey::map::{Map, Site};
use crate::roles::survey::tour::Runner;

/// A large problem gains more from many generations than from many individuals.
const POPULATION: [usize; 2] = [12, 3];
const LARGE: usize = 60;
const CHILDREN_FOR_A_TARGET: usize = 80;
const MOST_CHILDREN: usize = 6000;
const CROSSOVER: f64 = 0.2;
const MOST_MUTATED: usize = 10;
/// One aircraft fewer is worth finishing this much later.
const THRIFT: f64 = 1.02;

#[derive(Clone)]
struct Individual {
    tours: Vec<Vec<Site>>,
    costs_s: Vec<f64>,
    /// The cost of the longest tour, with its waits for other aircraft.
    finish_s: f64,
    fitness: f64,
}

struct Breeder<'a> {
    map: &'a Map,
    /// `None` for an aircraft that is not to be sent.
    runners: Vec<Option<Runner<'a>>>,
    chance: Pcg32,
}

/// Tours that serve all the targets that some runner suits, soon and with few aircraft.
pub fn share_out(map: &Map, runners: &[Option<Runner>], targets: &[usize]) -> Vec<Vec<Site>> {
    let mut breeder = Breeder { map, runners: runners.to_vec(), chance: Pcg32::new(0x5EED_5EED_5EED, 9) };
    let size = POPULATION[usize::from(targets.len() > LARGE)];
    let mut population: Vec<_> = (0..size).map(|number| breeder.found(targets, number == 0)).collect();
    for _ in 0..(CHILDREN_FOR_A_TARGET * targets.len()).min(MOST_CHILDREN) {
        let [one, rival, other] = [(); 3].map(|()| &population[breeder.chance.random_range(0..size)]);
        let child = breeder.breed(if rival.fitness < one.fitness { rival } else { one }, other);
        let is_twin = population.iter().any(|known| (known.fitness - child.fitness).abs() < 1e-6);
        if let Some(worst) =
            least(&mut population, |it| -it.fitness).filter(|it| child.fitness < it.fitness && !is_twin)
        {
            *worst = child;
        }
    }
    least(population, |it| it.fitness).map(|best| breeder.send_fewer(best).tours).unwrap_or_default()
}

impl Breeder<'_> {
    fn found(&mut self, targets: &[usize], farthest_first: bool) -> Individual {
        let (count, mut targets) = (self.runners.len(), targets.to_vec());
        targets.shuffle(&mut self.chance);
        if farthest_first {
            let way_m = |&target: &usize| {
                self.map.targets[target].sites.first().map(|&site| self.map.homeward_m(site) as u64)
            };
            targets.sort_by_cached_key(|target| std::cmp::Reverse(way_m(target)));
        }
        let mut founder = Individual {
            tours: vec![Vec::new(); count],
            costs_s: vec![0.0; count],
            finish_s: 0.0,
            fitness: 0.0,
        };
        self.complete(&mut founder, &targets, vec![true; count], usize::MAX);
        founder
    }

    fn breed(&mut self, parent: &Individual, other: &Individual) -> Individual {
        let (mut child, mut changed) = (parent.clone(), vec![false; self.runners.len()]);
        let flown: Vec<_> = (0..changed.len()).filter(|&rank| !other.tours[rank].is_empty()).collect();
        let mut is_taken = vec![false; self.map.targets.len()];
        let mut orphans = Vec::new();
        if !flown.is_empty() && self.chance.random_bool(CROSSOVER) {
            // One aircraft gets its tour from the other parent, and the others give those targets up.
            let rank = flown[self.chance.random_range(0..flown.len())];
            let (gift, own) = (&other.tours[rank], std::mem::take(&mut child.tours[rank]));
            gift.iter().for_each(|&site| is_taken[self.map.target_of(site)] = true);
            self.take_out(&mut child, &is_taken, &mut changed);
            orphans
                .extend(own.iter().map(|&site| self.map.target_of(site)).filter(|&target| !is_taken[target]));
            (child.tours[rank], changed[rank]) = (gift.clone(), true);
        } else {
            orphans = self.neighbourhood(parent);
            orphans.iter().for_each(|&target| is_taken[target] = true);
            self.take_out(&mut child, &is_taken, &mut changed);
        }
        orphans.shuffle(&mut self.chance);
        self.complete(&mut child, &orphans, changed, MOST_MUTATED);
        child
    }

    /// Some targets near one, which as often as not is in the longest tour.
    fn neighbourhood(&mut self, of: &Individual) -> Vec<usize> {
        let mut sites = of.tours.concat();
        let longest = least(of.tours.iter().zip(&of.costs_s), |(_, cost_s)| -**cost_s).map(|(tour, _)| tour);
        let among = longest.filter(|_| self.chance.random()).unwrap_or(&sites);
        if among.is_empty() {
            return Vec::new();
        }
        let centre = among[self.chance.random_range(0..among.len())];
        let count = self.chance.random_range(1..=sites.len().min(MOST_MUTATED));
        sites.select_nth_unstable_by_key(count - 1, |&site| {
            (self.map.graph.distance_m(centre.into(), site.into()) as u64, site)
        });
        sites[..count].sort_unstable();
        sites[..count].iter().map(|&site| self.map.target_of(site)).collect()
    }

    fn take_out(&self, from: &mut Individual, is_taken: &[bool], changed: &mut [bool]) {
        for (tour, changed) in from.tours.iter_mut().zip(changed) {
            *changed |= tour.extract_if(.., |site| is_taken[self.map.target_of(*site)]).count() > 0;
        }
    }

    /// Gives each orphan to the aircraft whose tour it burdens least. False if nobody can take one.
    fn complete(
        &mut self,
        child: &mut Individual,
        orphans: &[usize],
        mut changed: Vec<bool>,
        reach: usize,
    ) -> bool {
        // The higher the power, the more it matters that the tours are alike in length.
        let is_steep: bool = self.chance.random();
        let burden = |cost_s: f64| fourth(cost_s) * if is_steep { fourth(cost_s) } else { 1.0 };
        let runners =
            || self.runners.iter().enumerate().filter_map(|(rank, runner)| Some((rank, runner.as_ref()?)));
        for (rank, runner) in runners().filter(|&(rank, _)| changed[rank]) {
            child.costs_s[rank] = runner.cost_s(&child.tours[rank]);
        }
        let mut is_whole = true;
        for &target in orphans {
            let suited = runners().filter(|&(rank, _)| !self.map.unsuited[rank].has(target));
            let bids = suited
                .filter_map(|(rank, runner)| Some((rank, runner.insertion(&child.tours[rank], target)?)));
            let best = least(bids, |&(rank, (.., added_s))| {
                burden(child.costs_s[rank] + added_s) - burden(child.costs_s[rank])
            });
            is_whole &= best.is_some();
            if let Some((rank, (site, at, added_s))) = best {
                child.tours[rank].insert(at, site);
                (child.costs_s[rank], changed[rank]) = (child.costs_s[rank] + added_s, true);
            }
        }
        for (rank, runner) in runners().filter(|&(rank, _)| changed[rank]) {
            let tour = &mut child.tours[rank];
            let is_skipped = tour.len() > LARGE && reach <= MOST_MUTATED;
            runner.untangle(tour, if is_skipped { 0 } else { reach });
            child.costs_s[rank] = runner.cost_s(tour);
        }
        let waits_s = self.waits_s(&child.tours);
        let times_s = child.costs_s.iter().zip(waits_s).map(|(cost_s, wait_s)| cost_s + wait_s);
        child.finish_s = times_s.clone().fold(0.0, f64::max);
        child.fitness =
            child.finish_s + 0.5 * (times_s.map(fourth).sum::<f64>() / changed.len() as f64).sqrt().sqrt();
        is_whole
    }

    /// How long each aircraft waits in all for targets that must come first.
    fn waits_s(&self, tours: &[Vec<Site>]) -> Vec<f64> {
        /// For the word to get round.
        const NOTICE_S: f64 = 15.0;
        let mut waits_s = vec![0.0_f64; tours.len()];
        let mut bound = Vec::new();
        for (rank, (tour, runner)) in tours.iter().zip(&self.runners).enumerate() {
            let is_bound = |site: &Site| self.map.target_at(*site).depth > 0;
            if let Some(runner) = runner.filter(|_| tour.iter().any(is_bound)) {
                let timed = tour.iter().zip(runner.etas_s(tour)).filter(|(site, _)| is_bound(site));
                bound.extend(timed.map(|(&site, eta_s)| (self.map.target_of(site), rank, eta_s)));
            }
        }
        bound.sort_by_key(|&(target, ..)| self.map.targets[target].depth);
        let mut served_s = vec![0.0; if bound.is_empty() { 0 } else { self.map.targets.len() }];
        for (target, rank, eta_s) in bound {
            let free_s = self.map.targets[target]
                .after
                .iter()
                .map(|&first| served_s[usize::from(first)])
                .fold(0.0, f64::max);
            waits_s[rank] = waits_s[rank].max(free_s + NOTICE_S - eta_s);
            served_s[target] = eta_s + waits_s[rank];
        }
        waits_s
    }

    /// When the last target is served.
    fn last_s(&self, of: &Individual) -> f64 {
        let lasts_s = self
            .runners
            .iter()
            .zip(&of.tours)
            .filter_map(|(runner, tour)| runner.as_ref()?.etas_s(tour).last());
        lasts_s.fold(0.0, f64::max)
    }

    /// Keeps aircraft at home, from the one with the shortest tour, while the others can do their work in time.
    fn send_fewer(&mut self, mut best: Individual) -> Individual {
        let (limit_s, last_limit_s, count) =
            (THRIFT * best.finish_s, THRIFT * self.last_s(&best), best.tours.len());
        let mut ranks: Vec<_> = (0..count).collect();
        ranks.sort_by(|&a, &b| best.costs_s[a].total_cmp(&best.costs_s[b]));
        for rank in ranks {
            let (mut trial, runner) = (best.clone(), self.runners[rank].take());
            let orphans: Vec<_> = trial.tours[rank].drain(..).map(|site| self.map.target_of(site)).collect();
            trial.costs_s[rank] = 0.0;
            if self.complete(&mut trial, &orphans, vec![false; count], usize::MAX)
                && trial.finish_s <= limit_s
                && self.last_s(&trial) <= last_limit_s
            {
                best = trial;
            } else {
                self.runners[rank] = runner;
            }
        }
        best
    }
}

fn fourth(number: f64) -> f64 {
    (number * number) * (number * number)
}
