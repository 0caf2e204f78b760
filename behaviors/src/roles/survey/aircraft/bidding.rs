//! The task planner. A target belongs to the aircraft that says it will be there soonest.

use sortie_ops_orders::TargetKind;

use super::{Beliefs, Cockpit, Mark};
use crate::interface::Note;
use crate::reasoning::conflict::Tick;
use crate::reasoning::teamwork::Rank;
use crate::roles::survey::board::beats;
use crate::roles::survey::least;
use crate::roles::survey::map::Site;
use crate::roles::survey::signal::Claim;
use crate::roles::survey::tour::{Runner, before};

/// How many of the nearest targets in the pool are weighed in one slot.
const MOST_WEIGHED: usize = 40;
const UNTANGLED: usize = 25;
/// What a launch costs beside the flight.
const LAUNCH_S: f64 = 8.0;
/// A guess at what is left of a turnround.
const SERVICE_S: f64 = 200.0;
/// Outbidding another must bring the finish forward by this much, or by that much for a launch.
const GAIN_S: [f64; 2] = [20.0, 60.0];
/// With no target served for a tank of fuel and this long, the rest never will be.
const STALLED_S: f64 = 7500.0;

type Bids = [Option<(Rank, Claim)>];

impl Beliefs {
    fn runner<'a>(&self, c: &Cockpit<'a>) -> Runner<'a> {
        let (fix, tick, is_on_ground) = self.frontier(c);
        match self.flight.course.as_ref().filter(|_| self.flight.is_homeward) {
            // It would turn back at once.
            Some(course) => {
                let tick = self.turning_point(c);
                Runner::new(
                    c.map,
                    c.airframe,
                    course.fix(tick, &c.airframe).pose.at,
                    tick.into(),
                    self.planned(),
                )
            }
            None => {
                let ready_s = f64::from(tick)
                    + if is_on_ground { LAUNCH_S } else { 0.0 }
                    + if c.own.being_serviced { SERVICE_S } else { 0.0 };
                Runner::new(c.map, c.airframe, fix.pose.at, ready_s, self.planned())
            }
        }
    }

    pub(super) fn claims(&self, c: &Cockpit) -> Vec<Claim> {
        let firm = self.flight.marks.iter().filter_map(|&(eta, mark)| match mark {
            Mark::Site(site) => Some(Claim { site, eta, is_firm: true }),
            Mark::Waypoint(_) => None,
        });
        let runner = (!self.tour.is_empty()).then(|| self.runner(c));
        let timed = self.tour.iter().zip(runner.iter().flat_map(|runner| runner.etas_s(&self.tour)));
        firm.chain(timed.map(|(&site, eta_s)| Claim { site, eta: eta_s as Tick, is_firm: false })).collect()
    }

    /// Its fuel, as the share of a tank that would last as long without a leak.
    pub(super) fn fuel(c: &Cockpit) -> f64 {
        if c.own.leaking { c.own.fuel / 3.0 } else { c.own.fuel }
    }

    fn is_in_range(c: &Cockpit, site: Site, eta_s: f64) -> bool {
        c.map.is_in_range(&c.airframe, Self::fuel(c), eta_s - c.now_s, site)
    }

    fn is_in_time(c: &Cockpit, site: Site, eta_s: f64) -> bool {
        c.map.target_at(site).within_s.is_none_or(|within_s| eta_s <= f64::from(c.map.begun) + within_s)
    }

    fn fits(c: &Cockpit, runner: &Runner, tour: &[Site]) -> bool {
        let mut timed = tour.iter().zip(runner.etas_s(tour));
        timed.all(|(&site, eta_s)| Self::is_in_time(c, site, eta_s) && Self::is_in_range(c, site, eta_s))
    }

    pub(super) fn bid(&mut self, c: &mut Cockpit) {
        let done = self.board.done.count();
        self.progress = if done > self.progress.0 { (done, c.now_s) } else { self.progress };
        if c.now_s - self.progress.1 > c.airframe.endurance_s + STALLED_S {
            self.stand_down(c);
        }
        if c.own.being_serviced || self.is_committed_to_land(c) {
            return;
        }
        let (runner, mut bids) = (self.runner(c), self.board.bids(Some(self.rank)));
        self.give_up_claims(c, &runner, &bids);
        for claim in self.claims(c) {
            bids[c.map.target_of(claim.site)] = Some((self.rank, claim));
        }
        // One that waits for a target in the pool might keep that out of the tour for ever.
        self.tour.retain(|&site| {
            let is_provided_for =
                |&first: &u16| self.board.done.has(first.into()) || bids[usize::from(first)].is_some();
            c.map.target_at(site).after.iter().all(is_provided_for)
        });
        let held = self.tour.len();
        self.bid_from_pool(c, &runner, &bids);
        if self.tour.len() == held {
            self.outbid(c, &runner);
        }
        if self.tour.len() > held {
            let mut shorter = self.tour.clone();
            runner.untangle(&mut shorter, UNTANGLED);
            runner.untangle(&mut self.tour, 0);
            if Self::fits(c, &runner, &shorter) {
                self.tour = shorter;
            }
        }
    }

    /// It will fly no more on this order.
    pub(super) fn stand_down(&mut self, c: &Cockpit) {
        (self.unable, self.is_ferrying, self.flight.is_stranded) =
            ((0..c.map.targets.len().max(1)).collect(), false, false);
        self.tour.clear();
    }

    /// Those that are over, those that another has won, and those that it has not the time or the fuel for.
    fn give_up_claims(&mut self, c: &Cockpit, runner: &Runner, bids: &Bids) {
        let sky = self.lasting_sky(c);
        for &site in self.tour.iter().filter(|&&site| sky.closure(c.map.point(site)).is_some()) {
            self.unable.add(c.map.target_of(site));
        }
        let is_kept = |&(site, eta_s): &(Site, f64)| {
            let (target, claim) = (c.map.target_of(site), Claim { site, eta: eta_s as Tick, is_firm: false });
            self.board.is_open(target)
                && !self.unable.has(target)
                && Self::is_in_time(c, site, eta_s)
                && bids[target].is_none_or(|bid| beats((self.rank, claim), bid))
        };
        let timed = self.tour.iter().copied().zip(runner.etas_s(&self.tour));
        self.tour = timed.filter(is_kept).map(|(site, _)| site).collect();
        if !Self::fits(c, runner, &self.tour) {
            self.tour.retain(|&site| c.map.target_at(site).kind == TargetKind::Hard);
            let timed = self.tour.iter().zip(runner.etas_s(&self.tour));
            self.tour.truncate(timed.take_while(|&(&site, eta_s)| Self::is_in_range(c, site, eta_s)).count());
        }
    }

    /// Takes its share of the targets that nobody has claimed, the hard ones first.
    fn bid_from_pool(&mut self, c: &mut Cockpit, runner: &Runner, bids: &Bids) {
        let (map, stage) = (c.map, self.open_stage());
        let mut pool = Vec::new();
        for (at, target) in map.targets.iter().enumerate() {
            if bids[at].is_some() || !self.board.is_open(at) || self.unable.has(at) {
                continue;
            }
            // On the ground it has all the fuel that it will ever have.
            let is_possible = |&site: &Site| {
                let eta_s = runner.etas_s(&[site]).sum();
                Self::is_in_time(c, site, eta_s)
                    && (self.flight.course.is_some() || Self::is_in_range(c, site, eta_s))
            };
            let is_provided_for =
                |&first: &u16| self.board.done.has(first.into()) || bids[usize::from(first)].is_some();
            if self.flight.marks.is_empty() && !target.sites.iter().any(is_possible) {
                self.unable.add(at);
            } else if target.stage <= stage && target.after.iter().all(is_provided_for) {
                pool.push(at);
            }
        }
        let bidders =
            self.board.present().filter(|it| pool.first().is_some_and(|&at| !it.unable.has(at))).count();
        let share = pool.len().div_ceil(bidders.max(1));
        let is_soft = |target: usize| map.targets[target].kind != TargetKind::Hard;
        pool.sort_by_cached_key(|&target| {
            let added_s = map.targets[target]
                .sites
                .first()
                .map(|&site| runner.detour_s(self.tour.last().copied(), site, None));
            (is_soft(target), added_s.map(|added_s| added_s as i64))
        });
        pool.truncate(MOST_WEIGHED);
        for _ in 0..share {
            let offers = pool
                .iter()
                .enumerate()
                .filter_map(|(at, &target)| Some((at, runner.insertion(&self.tour, target)?)));
            let best =
                least(offers, |&(at, (.., added_s))| added_s + if is_soft(pool[at]) { 1e6 } else { 0.0 });
            let Some((at, (site, place, _))) = best else { break };
            pool.remove(at);
            self.claim(c, runner, (site, place), "it is in the pool".into());
        }
    }

    /// Takes a target from an aircraft that would be there later, if the two then finish sooner.
    fn outbid(&mut self, c: &mut Cockpit, runner: &Runner) {
        let etas_s: Vec<_> = [runner.ready_s].into_iter().chain(runner.etas_s(&self.tour)).collect();
        let (finish_s, gain_s) = (etas_s[self.tour.len()], GAIN_S[usize::from(self.flight.course.is_none())]);
        let mut offers = Vec::new();
        for other in self.board.present().filter(|other| other.from != self.rank) {
            let their_finish_s = other.claims.last().map_or(0.0, |claim| f64::from(claim.eta));
            let gain_s = gain_s + 0.05 * (their_finish_s - c.now_s).max(0.0);
            let sites: Vec<_> = other.claims.iter().map(|claim| claim.site).collect();
            let open = other
                .claims
                .iter()
                .enumerate()
                .filter(|(_, claim)| !claim.is_firm && finish_s + gain_s < their_finish_s);
            for (at, claim) in open.rev().take(MOST_WEIGHED) {
                let target = c.map.target_of(claim.site);
                let is_free =
                    self.board.is_open(target) && !self.unable.has(target) && !self.has_claimed(c, target);
                let Some((site, place, added_s)) = runner.insertion(&self.tour, target).filter(|_| is_free)
                else {
                    continue;
                };
                let eta_s = etas_s[place] + runner.leg_s(before(&self.tour, place), Some(site));
                let my_finish_s = if place == self.tour.len() { eta_s } else { finish_s + added_s };
                let saved_s = match (before(&sites, at), sites.get(at + 1)) {
                    (None, None) => their_finish_s - c.now_s,
                    (None, Some(_)) => 0.0,
                    (from, None) => runner.leg_s(from, Some(claim.site)),
                    (from, Some(&to)) => runner.detour_s(from, claim.site, Some(to)),
                };
                // The last of a tour always goes, since those before it can follow.
                let helps = saved_s > GAIN_S[0] || at + 1 == sites.len();
                if helps && eta_s + GAIN_S[0] < claim.eta.into() && my_finish_s + gain_s < their_finish_s {
                    offers.push((
                        other.from,
                        (site, place),
                        saved_s.min(their_finish_s - my_finish_s) - 0.1 * added_s,
                    ));
                }
            }
        }
        if let Some((from, insertion, _)) = least(offers, |&(.., benefit_s)| -benefit_s) {
            self.claim(c, runner, insertion, format!("it will be there before {}", self.roster.name(from)));
        }
    }

    fn has_claimed(&self, c: &Cockpit, target: usize) -> bool {
        let is_claimed = |&site: &Site| {
            self.tour.contains(&site) || self.flight.marks.iter().any(|&(_, mark)| mark == Mark::Site(site))
        };
        c.map.targets[target].sites.iter().any(is_claimed)
    }

    fn claim(&mut self, c: &mut Cockpit, runner: &Runner, (site, place): (Site, usize), why: String) {
        self.tour.insert(place, site);
        if Self::fits(c, runner, &self.tour) {
            let eta_s = runner.etas_s(&self.tour).nth(place).unwrap_or_default().round();
            c.notes.push(Note::Bid { target: c.map.target_at(site).name.clone(), eta_s, why });
        } else {
            self.tour.remove(place);
        }
    }

    /// The first of the order's surveys that is not over.
    pub(super) fn open_stage(&self) -> u16 {
        let open = self.board.map.targets.iter().enumerate().find(|&(at, _)| self.board.is_open(at));
        open.map_or(0, |(_, target)| target.stage)
    }
}
