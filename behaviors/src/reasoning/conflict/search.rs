//! Safe-interval planning for one traveller: A* over places and the spans in which they are free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Calendar, NEVER, Tick};

/// Where one traveller can go, and what others have reserved of it. Places and links go by number.
pub trait Ways {
    fn exits(&self, place: usize) -> impl Iterator<Item = Exit>;

    fn halt(&self, place: usize) -> Halt;

    fn calendar(&self, place: usize) -> &Calendar;

    /// `leave`, if the link is clear for one who leaves then. Otherwise a later tick that is worth trying.
    fn next_opening(&self, exit: Exit, leave: Tick) -> Tick;

    /// Where the traveller may end, and stay for ever.
    fn is_goal(&self, place: usize) -> bool;

    /// No more than the rest of the way takes. At a goal, what it costs beside other goals.
    fn ticks_left(&self, place: usize) -> Tick;

    /// No goal is free for good before this. Knowing it spares a search of all the ways of coming too early.
    fn soonest_finish(&self) -> Tick {
        0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub link: usize,
    pub to: usize,
    pub ticks: Tick,
}

/// A traveller stays at a place for `least` ticks, and for any number of `step`s more.
#[derive(Clone, Copy, Debug)]
pub struct Halt {
    pub least: Tick,
    pub step: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub place: usize,
    /// The link by which it came. The first stop has none.
    pub link: Option<usize>,
    pub arrive: Tick,
    /// The first tick at which it is no longer there.
    pub leave: Tick,
}

struct Visit {
    /// With the last tick at which it can leave.
    stop: Stop,
    /// The visit before, and when it left there.
    after: Option<(usize, Tick)>,
}

/// The way that finishes soonest, for a traveller who is at `from` at the tick `at`.
pub fn find_way(ways: &impl Ways, from: usize, at: Tick) -> Option<Vec<Stop>> {
    // One who starts at a place that is taken can still leave at once.
    let stay = ways.calendar(from).free_after(at).next().filter(|span| span.start <= at);
    let leave = stay.map_or(at.saturating_add(ways.halt(from).least), |span| span.end);
    let mut visits = vec![Visit { stop: Stop { place: from, link: None, arrive: at, leave }, after: None }];
    let (mut earliest, soonest) = (FxHashMap::default(), ways.soonest_finish());
    let mut open = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((.., visit))) = open.pop() {
        let here = visits[visit].stop;
        if here.leave == NEVER && ways.is_goal(here.place) {
            return Some(retrace(&visits, visit));
        }
        if earliest.get(&(here.place, here.leave)).is_some_and(|&arrive| arrive < here.arrive) {
            continue;
        }
        let halt = ways.halt(here.place);
        let ready = here.arrive.saturating_add(halt.least);
        let in_step = |tick: Tick| {
            ready.saturating_add(tick.saturating_sub(ready).div_ceil(halt.step).saturating_mul(halt.step))
        };
        for exit in ways.exits(here.place) {
            let spans = ways.calendar(exit.to).free_after(ready.saturating_add(exit.ticks));
            for span in spans.take_while(|span| span.start.saturating_sub(exit.ticks) <= here.leave) {
                // It must come in time to make its halt, and to better any earlier visit.
                let too_late = span.end.saturating_sub(ways.halt(exit.to).least.max(1) - 1);
                let too_late = earliest.get(&(exit.to, span.end)).copied().unwrap_or(too_late);
                let mut leave = in_step(span.start.saturating_sub(exit.ticks));
                while leave <= here.leave && leave.saturating_add(exit.ticks) < too_late {
                    let opening = ways.next_opening(exit, leave);
                    if opening == leave {
                        let arrive = leave + exit.ticks;
                        earliest.insert((exit.to, span.end), arrive);
                        let left = ways.ticks_left(exit.to);
                        open.push(Reverse((arrive.saturating_add(left).max(soonest), left, visits.len())));
                        let stop = Stop { place: exit.to, link: Some(exit.link), arrive, leave: span.end };
                        visits.push(Visit { stop, after: Some((visit, leave)) });
                        break;
                    }
                    leave = in_step(opening);
                }
            }
        }
    }
    None
}

fn retrace(visits: &[Visit], last: usize) -> Vec<Stop> {
    let backwards = std::iter::successors(Some((last, NEVER)), |&(visit, _)| visits[visit].after);
    let mut stops: Vec<_> = backwards.map(|(visit, leave)| Stop { leave, ..visits[visit].stop }).collect();
    stops.reverse();
    stops
}
