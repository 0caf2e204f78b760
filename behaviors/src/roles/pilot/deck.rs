//! Leaving a ship and landing on one. The deck is given to one aircraft at a time, which crosses it from abeam.

use sortie_terrain::{LatLon, Offset, right_of};

use super::{Beliefs, Height, Wish};
use crate::interface::{ContactId, DeckCall, Tower, Turn};
use crate::reasoning::agent::Progress;
use crate::roles::situation::{Situation, approach};

/// High enough to pass over a parked aircraft.
const OVER_DECK_M: f64 = 15.0;
/// How far abeam the aircraft that has the deck lines up, and the next one waits.
const ABEAM_M: f64 = 75.0;
const NEXT_ABEAM_M: f64 = 150.0;
/// Nobody asks for the deck from farther off, since all the others would wait for it.
const IN_THE_PATTERN_M: f64 = 900.0;
const CROSSING_MPS: f64 = 11.0;

impl Tower {
    /// To starboard and forward of the middle of the deck.
    fn local(&self, place: LatLon) -> Offset {
        let offset = self.deck.place.offset_to(place);
        Offset::new(offset.dot(&right_of(self.heading)), offset.dot(&self.heading))
    }

    fn place(&self, local: Offset) -> LatLon {
        self.deck.place.moved(right_of(self.heading) * local.x + self.heading * local.y)
    }

    /// Where to wait on one side: the deck's spots, spread out to hovering distance.
    fn waiting_point(&self, side: f64, number: usize) -> Offset {
        match self.spot {
            Some(spot) => Offset::new(side * if spot.x * side >= 0.0 { 260.0 } else { 350.0 }, 4.2 * spot.y),
            None => Offset::new(side * 450.0, 90.0 * (number % 12) as f64 - 500.0),
        }
    }
}

/// Wishes to stay at a point that moves with the ship, and gives the distance to it.
fn keep_to(beliefs: &mut Beliefs, s: &Situation, tower: &Tower, local: Offset, speed_mps: f64) -> f64 {
    let offset = s.own.offset_to(tower.place(local));
    beliefs.wish = Wish {
        velocity: tower.velocity + approach(offset, speed_mps, 1.3),
        run_m: offset.norm() + 12.0 * tower.velocity.norm(),
        height: Height::Msl(tower.deck.height_msl_m + OVER_DECK_M),
        face: (offset.norm() < 200.0).then_some(tower.heading),
        ..Wish::default()
    };
    offset.norm()
}

fn tune(s: &mut Situation, ship: ContactId, in_line: bool) -> Option<Tower> {
    s.controls.deck = DeckCall { ship: Some(ship), in_line };
    s.percepts.tower.filter(|tower| tower.ship == ship)
}

pub fn launch(beliefs: &mut Beliefs, s: &mut Situation, ship: ContactId) -> Progress {
    let tower = tune(s, ship, !s.own.being_serviced);
    let Some((tower, spot)) = tower.and_then(|tower| Some((tower, tower.spot?))) else {
        beliefs.deck = None;
        return Progress::Achieved;
    };
    if s.own.landed && (s.own.being_serviced || tower.turn != Turn::Cleared) {
        beliefs.wish = Wish::default();
        return Progress::WaitingFor(if s.own.being_serviced {
            "fuel and ammunition"
        } else {
            "its turn to launch"
        });
    }
    let side = if spot.x < 0.0 { -1.0 } else { 1.0 };
    if tower.local(s.own.at.place).x.abs() > 0.8 * ABEAM_M {
        (beliefs.deck, s.part.anchor) = (None, tower.place(tower.waiting_point(side, s.number)));
        return Progress::Achieved;
    }
    let is_up = s.own.at.height_msl_m > tower.deck.height_msl_m + 0.75 * OVER_DECK_M;
    keep_to(
        beliefs,
        s,
        &tower,
        if is_up { Offset::new(side * NEXT_ABEAM_M, spot.y) } else { spot },
        CROSSING_MPS,
    );
    beliefs.wish.over_deck = true;
    Progress::Going
}

pub fn recover(beliefs: &mut Beliefs, s: &mut Situation, ship: ContactId) -> Progress {
    let Some(tower) = tune(s, ship, false) else {
        beliefs.deck = None;
        beliefs.head_for(s, s.own.at.place, 0.0, Height::Agl(2.0 * OVER_DECK_M));
        return Progress::WaitingFor("word from the ship");
    };
    if tower.is_parked {
        beliefs.wish = Wish::default();
        return Progress::Achieved;
    }
    let here = tower.local(s.own.at.place);
    let (side, cruise_mps) = (if here.x < 0.0 { -1.0 } else { 1.0 }, s.platform.mobility.cruise_mps);
    s.controls.deck.in_line = here.norm() < IN_THE_PATTERN_M;
    let Some(spot) = tower.spot.filter(|_| tower.turn > Turn::Wait || beliefs.deck.is_some()) else {
        keep_to(beliefs, s, &tower, tower.waiting_point(side, s.number), cruise_mps);
        return Progress::WaitingFor("its turn to land");
    };
    let is_lined_up = (here.y - spot.y).abs() < 20.0 && here.x.abs() < 1.3 * ABEAM_M;
    let is_high = s.own.at.height_msl_m > tower.deck.height_msl_m + 0.75 * OVER_DECK_M;
    if tower.turn >= Turn::Approach && is_lined_up && is_high {
        beliefs.deck = Some(ship);
    }
    if beliefs.deck.is_none() {
        let abeam_m = if tower.turn == Turn::Next { NEXT_ABEAM_M } else { 0.8 * ABEAM_M };
        keep_to(beliefs, s, &tower, Offset::new(side * abeam_m, spot.y), 2.0 * CROSSING_MPS);
        return Progress::Going;
    }
    let off_m = keep_to(beliefs, s, &tower, spot, CROSSING_MPS);
    beliefs.wish.over_deck = true;
    if tower.turn == Turn::Cleared && off_m < 4.0 && (s.own.velocity - tower.velocity).norm() < 1.8 {
        // It aims just under the deck, so as not to float above it.
        beliefs.wish.height = Height::Msl(tower.deck.height_msl_m - 1.5);
    }
    Progress::Going
}
