//! At an arming point: wait on the ground, hop to a pad when called, and clear it for the next.

use sortie_terrain::LatLon;

use super::{Beliefs, HOVER_AGL_M, Height, travel};
use crate::interface::PadWord;
use crate::reasoning::agent::Progress;
use crate::roles::situation::Situation;

const HOP_MPS: f64 = 15.0;
/// Nearer than this, it settles.
const SETTLING_M: f64 = 25.0;

pub fn turn_round(beliefs: &mut Beliefs, s: &mut Situation, berth: LatLon) -> Progress {
    let (spot, awaited) = match s.percepts.pad {
        PadWord::Wait => (berth, "a pad"),
        PadWord::Land(pad) => (pad, "fuel and ammunition"),
        PadWord::Dismissed => (berth, "the rest of the team"),
    };
    beliefs.exposed = false;
    if s.own.distance_m(spot) > SETTLING_M
        && !(spot == berth && s.is_taken(spot) && s.own.distance_m(spot) < 70.0)
    {
        beliefs.head_for(s, spot, HOP_MPS, Height::Agl(HOVER_AGL_M + 4.0));
        return Progress::Going;
    }
    if travel::land(beliefs, s, spot) != Progress::Achieved {
        return Progress::Going;
    }
    s.part.done |= s.percepts.pad == PadWord::Dismissed;
    Progress::WaitingFor(awaited)
}
