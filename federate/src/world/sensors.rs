//! What a crew can sense, limited by range, light, terrain, its field of view, its attention and a budget.

use sortie_behaviors::interface::{Attention, Mate, Stance};
use sortie_terrain::Geodetic;

use super::Body;
use super::seat::Seat;
use super::sweep::looks;
use super::view::{Figure, View, Who, entity_id};

/// How far anyone can have gone since the index was made.
pub const STALE_M: f64 = 350.0;
const MATE_M: f64 = 3000.0;
const MOST_MATES: usize = 12;
/// Flash and smoke make even a rifleman as plain as a vehicle, for this long.
const FLASH_S: f64 = 20.0;

/// One crew's sensor, at one moment.
struct Sensor<'a> {
    view: &'a View<'a>,
    body: &'a Body,
    eye: Geodetic,
    range_m: f64,
    attention: Attention,
    /// The cosines of half the field of view, and of half the part of it that is attended to.
    field: [f64; 2],
}

impl Sensor<'_> {
    fn can_see(&self, figure: &Figure) -> bool {
        let signature = self.view.setting.catalogue[figure.platform].signature;
        let signature =
            if self.view.world.now_s() - figure.fired_s < FLASH_S { signature.max(1.0) } else { signature };
        self.eye.range_m(figure.at) < self.range_m * signature && self.view.sees(self.eye, figure.at)
    }

    /// The crew keeps an eye on those it flies with, all round.
    fn has_in_company(&self, other: &Body, is_glance: bool) -> bool {
        !other.is_hidden()
            && self.eye.range_m(other.at) < MATE_M.min(self.range_m)
            && (is_glance || self.view.sees(self.eye, other.at))
    }

    /// Whatever can reach the crew gets past every filter.
    fn attends_to(&self, figure: &Figure) -> bool {
        let (catalogue, attention) = (&self.view.setting.catalogue, &self.attention);
        let offset = self.body.scale.offset(self.eye.place, figure.at.place);
        let (distance_m, stance) = (offset.norm(), self.view.stance(self.body.force, figure.force));
        let ahead = offset.dot(&self.body.heading) / distance_m.max(1.0);
        if stance == Stance::Hostile
            && !figure.destroyed
            && distance_m < catalogue.reach_m(figure.platform, self.body.class.flies())
        {
            return ahead >= self.field[0];
        }
        ahead >= self.field[1]
            && distance_m < attention.range_m
            && attention.stance.is_none_or(|wanted| wanted == stance)
            && attention.class.is_none_or(|wanted| wanted == catalogue[figure.platform].class)
    }
}

impl Seat {
    /// `sweep` counts the sweeps, and is `None` between them.
    pub fn sense(&mut self, at: usize, sweep: Option<u64>, view: &View) {
        let body = &view.world.bodies[at];
        let (figures, attention) = (&view.setting.catalogue[body.platform].sensor, self.controls.attention);
        let half_cosine = |share: f64| {
            if sweep.is_some() {
                libm::cos(share * figures.field_of_view_deg.to_radians() / 2.0) - 1e-9
            } else {
                0.0
            }
        };
        let sensor = Sensor {
            view,
            body,
            eye: body.at.raised(figures.height_m),
            range_m: view.setting.environment.range_m(figures),
            attention,
            field: [half_cosine(1.0), half_cosine(attention.breadth)],
        };
        self.percepts.swept = sweep.is_some();
        self.percepts.contacts.clear();
        self.percepts.mates.clear();
        self.percepts.wards.clear();
        self.percepts.musters.clear();
        self.percepts.summons = body.ride.summons;

        // The sight stays on its target between sweeps.
        let target = self.controls.aim.and_then(|aim| view.find(entity_id(aim.target)));
        let target_in_view = target.filter(|target| sensor.can_see(target));
        self.percepts.contacts.extend(target_in_view.map(|target| view.contact(&target, body.force)));
        if let Some(sweep) = sweep {
            self.sweep(&sensor, sweep);
            if self.crew.is_busy() {
                self.look_for_mates(at, &sensor, sweep);
                self.look_for_wards(&sensor, sweep);
            }
            if self.crew.leads() {
                self.percepts.musters.extend(self.crew.lifts().filter_map(|lift| view.world.muster_of(lift)));
            }
        }
        if body.class.flies() {
            let (world, decks) = (view.world, &view.world.decks);
            self.percepts.beacon =
                body.home_deck.filter(|&it| decks[it].is_afloat()).map(|it| decks[it].base());
            let deck = world.deck_heard_by(at, self.controls.deck.ship);
            self.percepts.tower = deck.map(|deck| decks[deck].tower(at, body.berth.is_some(), world.now_s()));
        }
        view.lasers_for(body, &mut self.percepts);
        self.percepts.neighbours.clear();
        // One that is about to launch looks first.
        if !body.landed || (view.setting.catalogue[body.platform].unmanned && self.crew.is_busy()) {
            self.look_out(at, view);
        } else {
            self.traffic = None;
        }
    }

    fn sweep(&mut self, sensor: &Sensor, sweep: u64) {
        let (view, body) = (sensor.view, sensor.body);
        let looks = looks(body, sensor.range_m, &sensor.attention, sweep, view);
        let aimed_at = self.percepts.contacts.first().map(|contact| entity_id(contact.id));
        let figures = looks.into_iter().filter_map(|who| view.figure(who));
        let seen = figures.filter(|it| {
            it.id != body.id && Some(it.id) != aimed_at && sensor.attends_to(it) && sensor.can_see(it)
        });
        self.percepts.contacts.extend(seen.map(|figure| view.contact(&figure, body.force)));
    }

    fn look_for_mates(&mut self, at: usize, sensor: &Sensor, sweep: u64) {
        let (team, bodies) = (&sensor.body.team, &sensor.view.world.bodies);
        let others = in_turn(team.len(), sweep)
            .map(|rank| (rank, team.start as usize + rank))
            .filter(|&(_, other)| other != at);
        let before = std::mem::take(&mut self.mates_in_view);
        self.percepts.mates.extend(others.filter_map(|(rank, other)| {
            let (mate, bit) = (&bodies[other], 1_u64.unbounded_shl(rank as u32));
            // One who was in view a second ago, and flies on as before, is only glanced at.
            let is_glance = before & bit != 0 && (sweep + rank as u64).is_multiple_of(2) && mate.is_alive();
            let in_view = sensor.has_in_company(mate, is_glance);
            self.mates_in_view |= if in_view { bit } else { 0 };
            let (place, velocity, landed) = (mate.at.place, mate.velocity, mate.landed);
            in_view.then(|| Mate { rank: rank as u8, place, velocity, landed, destroyed: !mate.is_alive() })
        }));
    }

    fn look_for_wards(&mut self, sensor: &Sensor, sweep: u64) {
        let (view, world) = (sensor.view, sensor.view.world);
        let Some(wards) = self.crew.wards().and_then(|unit| world.radios.members(unit)) else { return };
        let looks = in_turn(wards.len(), sweep).map(|rank| wards.start + rank);
        let seen = looks.filter(|&at| sensor.has_in_company(&world.bodies[at], false));
        let figures = seen.filter_map(|at| view.figure(Who::Local(at as u32)));
        self.percepts.wards.extend(figures.map(|figure| view.contact(&figure, sensor.body.force)));
    }
}

/// The members of a unit that one sweep looks for. A big unit takes several.
fn in_turn(size: usize, sweep: u64) -> impl Iterator<Item = usize> {
    let first = sweep as usize * MOST_MATES * usize::from(size > MOST_MATES);
    (first..first + size.min(MOST_MATES)).map(move |turn| turn % size)
}
