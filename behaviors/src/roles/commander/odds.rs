//! The chances that a commander works with: the catalogue's, revised by experience.
//!
//! They settle how near to fire from, who scouts, whether anyone does, and how many missiles an attack takes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use sortie_ops_orders::{Class, Measure, PlatformId, WeaponId};

use super::Estimate;
use crate::interface::Setting;
use crate::reasoning::learning::Experience;
use crate::reasoning::teamwork::Rank;
use crate::roles::gunnery::main_loads;
use crate::roles::mission::{BAND_M, Goal, Shot, approach, reports_of};

/// A choice is changed only for one that experience shows to be this many times better.
const MARKEDLY: f64 = 1.5;
/// Nobody closes to less than this, or to within this margin of the enemy's reach.
const NEAREST_M: f64 = 3000.0;
const MARGIN_M: f64 = 1000.0;
/// With nothing known of an area's enemy, the commander allows for this many, and this chance for each missile.
const UNKNOWN_ENEMY: (usize, f64) = (4, 0.7);
/// So many crews stand for a bigger unit.
const SAMPLE: usize = 12;

pub(super) struct Odds<'a> {
    estimate: &'a Estimate,
    setting: &'a Setting,
    experience: Cow<'a, Experience>,
}

/// What an attack still takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub kills: u32,
    /// Of each missile.
    pub chance: f64,
    /// No luck could do it with fewer missiles.
    pub least: u32,
}

impl Need {
    /// The chance of enough kills from `kills` missiles, from one more, and so on.
    fn chances(self) -> impl Iterator<Item = f64> {
        let (kills, chance) = (f64::from(self.kills), self.chance.clamp(0.01, 0.99));
        (self.kills..).scan((kills * libm::log(chance), 0.0), move |(log_exactly, sum), fired| {
            *sum += libm::exp(*log_exactly);
            *log_exactly += libm::log((1.0 - chance) * f64::from(fired) / (f64::from(fired) + 1.0 - kills));
            Some(f64::min(*sum, 1.0))
        })
    }

    pub fn chance_with(self, missiles: u32) -> f64 {
        let spare = missiles.checked_sub(self.kills).map(|spare| spare.min(100_000) as usize);
        spare.and_then(|spare| self.chances().nth(spare)).unwrap_or(0.0)
    }

    /// The fewest that give this chance.
    pub fn missiles_for(self, chance: f64) -> u32 {
        self.kills + self.chances().take(100_000).take_while(|&it| it < chance).count() as u32
    }
}

impl<'a> Odds<'a> {
    /// What the unit set out with, and what its crews have reported since.
    pub fn new(estimate: &'a Estimate, setting: &'a Setting) -> Self {
        let (roster, catalogue) = (&estimate.roster, &setting.catalogue);
        let mut experience = Cow::Borrowed(&*setting.experience);
        for (&rank, account) in &estimate.ledger.logbook.accounts {
            for (shot, &tally) in &account.shots {
                let attempt = shot.by(roster.name(rank), &catalogue[roster.platform(rank)], catalogue);
                experience.to_mut().record(&attempt, tally);
            }
        }
        Odds { estimate, setting, experience }
    }

    /// Those who are known to be alive in an area or are reported there, by type.
    fn enemy(&self, area: &Measure) -> BTreeMap<PlatformId, usize> {
        let (order, catalogue) = (&self.estimate.tasking.order, &self.setting.catalogue);
        let (_, seen) = self.estimate.ledger.enemy_of(area, order, catalogue);
        let mut counts = BTreeMap::new();
        for report in reports_of(area, order, catalogue) {
            *counts.entry(report.platform).or_default() += report.count as usize;
        }
        for entry in &seen {
            let of_type = seen.iter().filter(|other| other.contact.platform == entry.contact.platform);
            counts.entry(entry.contact.platform).or_insert_with(|| of_type.count());
        }
        for entry in seen.iter().filter(|entry| entry.contact.destroyed) {
            counts.entry(entry.contact.platform).and_modify(|count| *count = count.saturating_sub(1));
        }
        counts.retain(|_, count| *count > 0);
        counts
    }

    fn weapon(&self, rank: Rank) -> Option<WeaponId> {
        let platform = &self.setting.catalogue[self.estimate.roster.platform(rank)];
        let longest = main_loads(platform, &self.setting.catalogue).max_by_key(|(_, it)| it.range_m as u64);
        longest.map(|(load, _)| platform.loads[load].weapon)
    }

    /// The shots that these crews take for a kill: by experience, and by the catalogue.
    fn shots_a_kill(
        &self,
        crews: &[Rank],
        enemy: &BTreeMap<PlatformId, usize>,
        range_m: f64,
    ) -> Option<[f64; 2]> {
        let (roster, catalogue) = (&self.estimate.roster, &self.setting.catalogue);
        let (mut shots, mut weight) = ([0.0; 2], 0.0);
        for (rank, weapon) in crews.iter().filter_map(|&rank| Some((rank, self.weapon(rank)?))).take(SAMPLE) {
            let range_m = range_m.min(catalogue[weapon].range_m - 1.0);
            for (&target, &count) in enemy {
                let shot = Shot::new(weapon, target, range_m);
                let attempt = shot.by(roster.name(rank), &catalogue[roster.platform(rank)], catalogue);
                let taught = catalogue[weapon].chance_to_destroy(&catalogue[target], range_m);
                for (shots, chance) in
                    shots.iter_mut().zip([self.experience.revise(&attempt, taught), taught])
                {
                    *shots += count as f64 / chance.max(0.02);
                }
                weight += count as f64;
            }
        }
        (weight > 0.0).then(|| shots.map(|shots| shots / weight))
    }

    /// How many times more shots they take than the catalogue says.
    fn shortfall(&self, crews: &[Rank], enemy: &BTreeMap<PlatformId, usize>, range_m: f64) -> f64 {
        self.shots_a_kill(crews, enemy, range_m).map_or(1.0, |[learned, taught]| learned / taught)
    }

    fn longest_range_m(&self) -> f64 {
        let weapons = self.estimate.present.iter().filter_map(|&rank| self.weapon(rank));
        weapons.map(|weapon| self.setting.catalogue[weapon].range_m).reduce(f64::min).unwrap_or(0.0)
    }

    /// The range beyond which shots at this area's enemy have proved markedly poorer, if it is safe to come so near.
    pub fn telling_range_m(&self, area: &Measure) -> Option<f64> {
        let enemy = (!self.experience.is_empty()).then(|| self.enemy(area))?;
        let reach_m = enemy.keys().map(|&it| self.setting.catalogue.reach_m(it, true)).fold(0.0, f64::max);
        let nearest = ((reach_m + MARGIN_M).max(NEAREST_M) / BAND_M).ceil() as u32;
        let edges = (nearest..).map(|band| f64::from(band) * BAND_M);
        let mut best = f64::MAX;
        edges.take_while(|&edge_m| edge_m < self.longest_range_m()).find(|&edge_m| {
            let [within, beyond] = [-0.5, 0.5]
                .map(|side| self.shortfall(&self.estimate.present, &enemy, edge_m + side * BAND_M));
            best = best.min(within);
            beyond > MARKEDLY * best
        })
    }

    /// About where it would fire from, if no ground had yet been chosen.
    pub fn usual_range_m(&self, area: &Measure) -> f64 {
        0.8 * self.telling_range_m(area).unwrap_or_else(|| self.longest_range_m())
    }

    pub fn need(&self, goal: &Goal, range_m: Option<f64>) -> Option<Need> {
        let ((area, share), tasking) = (goal.attack()?, &self.estimate.tasking);
        let tally = self.estimate.ledger.tally(area, &tasking.order, &self.setting.catalogue);
        let enemy = self.enemy(area);
        let range_m = range_m.unwrap_or_else(|| self.usual_range_m(area));
        let Some([shots, _]) = self.shots_a_kill(&self.estimate.present, &enemy, range_m) else {
            let (count, chance) = UNKNOWN_ENEMY;
            return Some(Need { kills: (share * count as f64).ceil() as u32, chance, least: 1 });
        };
        let companies = tasking.constraints.sector.map_or(1, |(_, of)| usize::from(of).max(1));
        let kills = tally.needed(share).saturating_sub(tally.destroyed).div_ceil(companies).max(1);
        // One burst can fell several men.
        let men = enemy.iter().filter(|&(&it, _)| self.setting.catalogue[it].class == Class::Infantry);
        let least = kills.saturating_sub(men.map(|(_, count)| count).sum()).max(1);
        Some(Need { kills: kills as u32, chance: 1.0 / shots, least: least as u32 })
    }

    fn next_area(&self) -> Option<&'a Measure> {
        self.estimate.goals.iter().filter(|goal| goal.ended.is_none()).find_map(|goal| Some(goal.attack()?.0))
    }

    /// The crews whose shots at the next enemy have proved markedly poorer than another's.
    pub fn poor_shots(&self) -> Vec<Rank> {
        let Some(area) = self.next_area().filter(|_| !self.experience.is_empty()) else { return Vec::new() };
        let (enemy, range_m, crews) = (self.enemy(area), self.usual_range_m(area), &self.estimate.present);
        let shortfalls: Vec<f64> =
            crews.iter().map(|&rank| self.shortfall(&[rank], &enemy, range_m)).collect();
        let best = shortfalls.iter().copied().fold(f64::MAX, f64::min);
        crews.iter().zip(shortfalls).filter(|&(_, it)| it > MARKEDLY * best).map(|(&rank, _)| rank).collect()
    }

    /// That nobody is lost.
    pub fn chance_of_approach(&self, area: &Measure, with_scouts: bool) -> f64 {
        let Estimate { tasking, roster, .. } = self.estimate;
        let (attempt, expected) =
            approach(with_scouts, area, &tasking.order, roster, &self.setting.catalogue);
        self.experience.revise(&attempt, expected)
    }

    pub fn favours_scouting(&self) -> bool {
        self.next_area()
            .is_none_or(|area| self.chance_of_approach(area, true) >= self.chance_of_approach(area, false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_of_enough_kills_is_binomial() {
        let need = Need { kills: 2, chance: 0.5, least: 2 };
        for (missiles, expected) in [(1, 0.0), (2, 0.25), (3, 0.5), (4, 11.0 / 16.0)] {
            assert!((need.chance_with(missiles) - expected).abs() < 1e-12);
        }
        assert_eq!(need.missiles_for(0.6), 4);
    }
}
