//! Landing zones: which to use, each aircraft's spot, and where the flight waits while a zone is hot or full.

use sortie_ops_orders::{Lift, Measure, MeasureKind, Shape};
use sortie_terrain::{LandingNeed, LatLon};

use crate::interface::Muster;
use crate::reasoning::teamwork::Rank;
use crate::roles::commander::plot::{Ending, Plot, label, radius_m, unachievable};
use crate::roles::commander::routes::oriented;
use crate::roles::mission::{Activity, Danger, Landing, Wave, Zone};
use crate::roles::passage::{Passage, compass};

/// Steepest slopes and spacings, in the order of preference. Nobody lands on more than the last slope.
const STANDARDS: [(f64, f64); 3] = [(7.0, 85.0), (7.0, 60.0), (12.0, 60.0)];
/// Half a rotor, and the room that it needs.
const SPOT_RADIUS_M: f64 = 14.0;
/// A zone of the overlay this near the ordered one is an alternate, if the order names none.
const ALTERNATE_M: f64 = 10_000.0;
/// How far short of a zone the flight waits: of its edge for a turn, and of its centre while it is hot.
const FOR_A_TURN_M: f64 = 500.0;
const WHILE_HOT_M: f64 = 2500.0;
/// Weapons that reach no farther do not close a zone that has troops in it, who answer them.
const SMALL_ARMS_M: f64 = 500.0;

/// A zone that can be used.
struct Site<'a> {
    area: &'a Measure,
    shape: Shape,
    spots: Vec<LatLon>,
    steepest_deg: f64,
    threats: Vec<Danger>,
}

impl Plot<'_> {
    pub(super) fn draw_insertion(
        &mut self,
        index: usize,
        lift: &Lift,
        muster: &Muster,
    ) -> Result<(), Ending> {
        let Some(wave) = self.goals[index].wave.clone() else { return Ok(()) };
        let earlier = self.old.zones.iter().find(|zone| zone.goal == self.goals[index].name);
        let earlier = earlier.filter(|zone| zone.turn == wave.turns);
        let is_in = self.is_under_way(index) && matches!(self.activity(), Some(Activity::Unload(_)));
        // Once the first troops are out, the rest of the turn does not leave them there alone.
        if let Some(zone) = earlier.filter(|_| is_in && muster.delivered > 0) {
            return self.keep_zone(index, lift, zone);
        }
        let (mut objections, zones) = (Vec::new(), self.zones_for(lift, muster));
        for area in &zones {
            let site = match self.survey(area, &wave, muster) {
                Ok(site) => site,
                Err(why) => {
                    objections.push(why);
                    continue;
                }
            };
            let serves = |zone: &&Zone| {
                let holding = self.old.place(&zone.holding).filter(|_| !zone.threats.is_empty());
                zone.area == area.name
                    && zone.threats.is_empty() == site.threats.is_empty()
                    && holding.is_none_or(|place| {
                        self.is_sheltered(place.at) || !self.is_sheltered(self.stand_off(lift, &site))
                    })
            };
            if let Some(zone) = earlier.filter(serves) {
                return self.keep_zone(index, lift, &Zone { threats: site.threats, ..zone.clone() });
            }
            self.causes.extend(earlier.map(|zone| match &objections[..] {
                [.., why] if zone.area != area.name => why.clone(),
                _ if site.threats.is_empty() => format!("no enemy is known to bear on {} now", label(area)),
                _ => format!("the enemy can fire into {}", label(area)),
            }));
            return self.new_zone(index, lift, site, &objections);
        }
        Err(unachievable(objections.join("; ")))
    }

    /// The ordered zone, and then its alternates.
    fn zones_for(&self, lift: &Lift, muster: &Muster) -> Vec<Measure> {
        let (order, centre) = (&self.estimate.tasking.order, lift.into.shape.centre());
        let is_spare = |area: &&Measure| {
            let distance_m = area.shape.centre().distance_m(centre);
            area.kind == MeasureKind::LandingZone
                && distance_m < ALTERNATE_M.min(area.shape.centre().distance_m(muster.at.place).max(2000.0))
                && order.tasks.iter().flat_map(|task| task.measures()).all(|named| named.name != area.name)
        };
        let mut spares: Vec<_> =
            order.overlay.iter().filter(|_| lift.alternates.is_empty()).filter(is_spare).collect();
        spares.sort_by_key(|area| area.shape.centre().distance_m(centre) as u64);
        [&lift.into].into_iter().chain(&lift.alternates).chain(spares).cloned().collect()
    }

    /// Its spots and its enemy, or why it cannot be used.
    fn survey<'m>(&self, area: &'m Measure, wave: &Wave, muster: &Muster) -> Result<Site<'m>, String> {
        let (name, centre, terrain) = (label(area), area.shape.centre(), &self.setting.terrain);
        if let Some((_, why)) = wave.spurned.iter().find(|(zone, _)| *zone == area.name) {
            return Err(why.clone());
        }
        let shape = match &area.shape {
            Shape::Point(_) => Shape::Circle { centre, radius_m: radius_m(&area.shape) },
            shape => shape.clone(),
        };
        let is_dry = |place: LatLon| !terrain.is_sea(place);
        let is_usable = |place: LatLon| {
            place.places_within(SPOT_RADIUS_M / 2.0, 0.49 * SPOT_RADIUS_M).all(|near| shape.contains(near))
                && place.places_within(2.0 * SPOT_RADIUS_M, 1.9 * SPOT_RADIUS_M).all(is_dry)
                && self.hazards.closed_at(place).is_none()
        };
        let (count, mut best) = (self.estimate.roster.spots.len(), (0.0, Vec::new()));
        for (steepest_deg, separation_m) in STANDARDS {
            // More turns are better than steeper ground, up to a point.
            if best.1.len() == count || (steepest_deg > best.0 && 3 * best.1.len() >= count) {
                break;
            }
            let need = LandingNeed { steepest_deg, spot_radius_m: SPOT_RADIUS_M, separation_m, count };
            let spots = terrain.landing_spots_where(centre, shape.radius_m(), &need, is_usable);
            if spots.len() > best.1.len() {
                best = (steepest_deg, spots);
            }
        }
        let (steepest_deg, spots) = best;
        if spots.is_empty() {
            let [.., (steepest_deg, _)] = STANDARDS;
            return Err(match self.hazards.closed_at(centre) {
                Some(closed) => format!("{name} lies in the closed area {closed}"),
                None if terrain.is_sea(centre) => format!("{name} is in the sea"),
                None => {
                    format!("{name} is too steep: it has no spot with a slope of {steepest_deg}° or less")
                }
            });
        }
        let mut threats: Vec<Danger> = Vec::new();
        for &danger in spots.iter().flat_map(|&spot| self.hazards.at(spot, 15.0, terrain)) {
            let is_answered = muster.delivered > 0 && danger.reach_m <= SMALL_ARMS_M;
            if !is_answered && !threats.iter().chain(&wave.cleared).any(|known| known.stands_for(&danger)) {
                threats.push(danger);
            }
        }
        if !threats.is_empty() && !wave.escorted {
            return Err(format!("{name} is hot, and there is no escort to suppress the enemy"));
        }
        Ok(Site { area, shape, spots, steepest_deg, threats })
    }

    fn is_sheltered(&self, place: LatLon) -> bool {
        let terrain = &self.setting.terrain;
        self.hazards.at(place, 20.0, terrain).next().is_none()
            && !self.hazards.is_near_closed(place)
            && place.places_within(400.0, 399.0).all(|near| terrain.slope(near).is_some())
    }

    /// The last safe place on the way in that is far enough from the zone.
    fn stand_off(&self, lift: &Lift, site: &Site) -> LatLon {
        let centre = site.shape.centre();
        let least_m = (site.shape.radius_m() + FOR_A_TURN_M).max(if site.threats.is_empty() {
            0.0
        } else {
            WHILE_HOT_M
        });
        let route =
            lift.route.iter().flat_map(|route| oriented(route, lift.into.shape.centre()).into_iter().rev());
        let origins = [self.gathering_place().at, self.estimate.base.place];
        let back: Vec<_> = [centre].into_iter().chain(route).chain(origins).collect();
        let way = Passage::join(&back, centre);
        let far_enough = || way.samples(200.0).filter(|place| place.distance_m(centre) >= least_m);
        let around = (0..12).map(|point| centre.moved(compass(point, 12) * least_m));
        let safe = far_enough().chain(around).find(|&place| self.is_sheltered(place));
        safe.or_else(|| far_enough().last()).unwrap_or(origins[0])
    }

    fn keep_zone(&mut self, index: usize, lift: &Lift, zone: &Zone) -> Result<(), Ending> {
        self.keep(&zone.holding);
        self.fly_in(index, lift, zone.clone())
    }

    fn new_zone(
        &mut self,
        index: usize,
        lift: &Lift,
        site: Site,
        objections: &[String],
    ) -> Result<(), Ending> {
        let (name, centre, from) = (label(site.area), site.shape.centre(), self.gathering_place().at);
        let is_loaded = |rank: &Rank| match self.goals[..index].iter().all(|goal| goal.ended.is_some()) {
            true if self.estimate.is_repair() => self.estimate.loaded.contains(rank),
            _ => self.setting.catalogue[self.estimate.roster.platform(*rank)].seats > 0,
        };
        let loaded: Vec<Rank> = self.march.iter().copied().filter(is_loaded).collect();
        let has_room = site.spots.len() == self.estimate.roster.spots.len();
        let (holding, mut spots): (_, Vec<_>) = if has_room && site.threats.is_empty() {
            let holding = self.place_with(&format!("the spots of {name}"), centre, from, site.spots.clone());
            let spots = self.chart.place(&holding).map_or(&[][..], |place| &place.spots);
            (holding.clone(), self.march.iter().map(|&rank| (rank, spots[usize::from(rank)])).collect())
        } else {
            let holding = self.place(&format!("short of {name}"), self.stand_off(lift, &site), from);
            (holding, loaded.iter().copied().zip(site.spots.iter().copied()).collect())
        };
        spots.sort_by_key(|&(rank, _)| rank);
        let mut reasons = objections.to_vec();
        reasons.push(format!("{} spots with a slope of at most {}°", site.spots.len(), site.steepest_deg));
        let Some(wave) = &mut self.goals[index].wave else { return Ok(()) };
        wave.stand_offs = wave.stand_offs.saturating_add(u8::from(!site.threats.is_empty()));
        let zone = Zone {
            turn: wave.turns,
            name: self.name(name),
            goal: self.goals[index].name.clone(),
            area: site.area.name.clone(),
            centre,
            radius_m: site.spots.iter().map(|spot| spot.distance_m(centre)).fold(0.0, f64::max) + 100.0,
            holding,
            landings: spots.into_iter().map(|(rank, spot)| self.landing(rank, spot, &site)).collect(),
            turns_left: loaded.len().div_ceil(site.spots.len()).max(1),
            threats: site.threats,
            why: reasons.join("; "),
        };
        self.fly_in(index, lift, zone)
    }

    /// The troops rally on dry ground inside the zone, as far from every spot as a short run takes them.
    fn landing(&self, rank: Rank, spot: LatLon, site: &Site) -> Landing {
        let fits = |rally: LatLon, spread_m: f64| {
            let mut rim = (0..12).map(|point| rally.moved(compass(point, 12) * (spread_m + 4.0)));
            rim.all(|place| site.shape.contains(place) && !self.setting.terrain.is_sea(place))
        };
        let room_m = |rally: &LatLon| site.spots.iter().map(|spot| spot.distance_m(*rally) as u64).min();
        let choices = [(50.0, 24.0), (35.0, 14.0), (18.0, 8.0), (8.0, 4.0)].into_iter().find_map(
            |(run_m, spread_m)| {
                let around = (0..12).map(|point| spot.moved(compass(point, 12) * run_m));
                Some((around.filter(|&rally| fits(rally, spread_m)).max_by_key(room_m)?, spread_m))
            },
        );
        let (rally, spread_m) = choices.unwrap_or((spot, 0.0));
        Landing { rank, spot, rally, spread_m }
    }

    /// Along as much of the ordered route as lies before the holding point.
    fn fly_in(&mut self, index: usize, lift: &Lift, zone: Zone) -> Result<(), Ending> {
        let (holding, from) = (zone.holding.clone(), self.gathering_place().clone());
        let end = self.chart.place(&holding).map_or(zone.centre, |place| place.at);
        self.chart.zones.push(zone);
        if from.name != holding {
            let route = lift.route.as_ref().map(|route| {
                let mut points = oriented(route, lift.into.shape.centre());
                let way = Passage::join(&points, points[0]);
                let (end_m, mut along_m, mut last) = (way.abeam_m(end), 0.0, points[0]);
                points.retain(|&point| {
                    along_m += std::mem::replace(&mut last, point).distance_m(point);
                    along_m < end_m - 200.0
                });
                Measure { shape: Shape::Line(points), ..route.clone() }
            });
            // From a holding point it takes up the route where that point lies on it.
            if self.is_under_way(index) && self.activity().is_some_and(|it| it != Activity::TakeOff) {
                self.join_route(index, route.as_ref(), from.at, end);
            }
            self.draw_route(index, route.as_ref(), &holding, lift.pace)?;
        }
        self.eta_s += 120.0;
        Ok(())
    }
}
