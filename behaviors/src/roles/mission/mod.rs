//! The mission as data: what passes between a headquarters, a commander and the crews.

mod briefing;
mod chart;
mod fact;
mod findings;
mod ledger;
mod lift;
mod logbook;
mod package;
mod tasking;

pub use briefing::{ARMED, Activity, Briefing, Duty, GUN, Goal, SCOUT, Step, StepKey, Whereabouts};
pub use chart::{Chart, Danger, FiringPoint, Place, Position, Post, Route, height_agl_m};
pub use fact::Fact;
pub use findings::{FLANK_M, Findings, STATION_M};
pub use ledger::{Entry, Ledger, SEARCH_M, reports_of};
pub use lift::{LOADED, Landing, Leg, Wave, Zone};
pub use logbook::{Account, BAND_M, Logbook, Shot, approach};
pub use package::{Call, Course, Package, Says};
pub use tasking::{Backbrief, Constraints, Directive, Report, Stand, Status, Tasking, part_id};
