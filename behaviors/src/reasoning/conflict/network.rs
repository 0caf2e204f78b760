//! Places and links that each hold one traveller at a time.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::{Calendar, Exit, Halt, NEVER, Stop, Tick, Ways, find_way};

/// How often for each traveller the priorities may change before the problem is given up.
const PROMOTIONS: usize = 4;

#[derive(Clone, Debug)]
pub struct Network {
    /// How long each place takes to pass.
    dwells: Vec<Tick>,
    exits: Vec<Vec<Exit>>,
    links: usize,
    /// Every place takes one tick and every link none, as on a grid.
    is_even: bool,
}

/// A traveller who reaches `from` at the tick `at`, and stays at `to` once it is there.
#[derive(Clone, Copy, Debug)]
pub struct Journey {
    pub from: usize,
    pub at: Tick,
    pub to: usize,
}

impl Network {
    /// Places that take these ticks to pass, which is at least one.
    pub fn new(dwells: impl IntoIterator<Item = Tick>) -> Self {
        let dwells: Vec<_> = dwells.into_iter().map(|dwell| dwell.max(1)).collect();
        let is_even = dwells.iter().all(|&dwell| dwell == 1);
        Self { exits: vec![Vec::new(); dwells.len()], dwells, links: 0, is_even }
    }

    /// Joins two places, both ways. Even on a link of no ticks, two travellers cannot swap.
    pub fn link(&mut self, one: usize, other: usize, ticks: Tick) {
        self.exits[one].push(Exit { link: self.links, to: other, ticks });
        self.exits[other].push(Exit { link: self.links, to: one, ticks });
        self.links += 1;
        self.is_even &= ticks == 0;
    }

    /// A way for each journey, with no two in conflict. Earlier journeys have priority, but one that they shut in
    /// goes to the front.
    pub fn solve(&self, journeys: &[Journey]) -> Option<Vec<Vec<Stop>>> {
        let ticks_left: Vec<_> = journeys.iter().map(|journey| self.ticks_to(journey.to)).collect();
        let mut ways: Vec<Option<Vec<Stop>>> = vec![None; journeys.len()];
        let mut priorities: Vec<usize> = (0..journeys.len()).collect();
        let mut booked = vec![Calendar::default(); self.dwells.len() + self.links];
        for _ in 0..=PROMOTIONS * journeys.len() {
            booked.iter_mut().for_each(Calendar::clear);
            let shut_in = priorities.iter().position(|&traveller| {
                let (Journey { from, at, to }, way) = (journeys[traveller], &mut ways[traveller]);
                // A way from before the last change of priorities is kept for as long as it is free.
                let is_free = |(thing, span): (usize, Range<Tick>)| {
                    booked[thing].first_free(span.start, span.end - span.start) == span.start
                };
                if !way.as_ref().is_some_and(|way| self.bookings(way).all(is_free)) {
                    let view =
                        View { network: self, booked: &booked, ticks_left: &ticks_left[traveller], to };
                    *way = is_free((from, at..at + self.dwells[from]))
                        .then(|| find_way(&view, from, at))
                        .flatten();
                }
                way.iter()
                    .flat_map(|way| self.bookings(way))
                    .for_each(|(thing, span)| booked[thing].take(span));
                way.is_none()
            });
            match shut_in {
                Some(0) => return None,
                Some(turn) => priorities[..=turn].rotate_right(1),
                None => return ways.into_iter().collect(),
            }
        }
        None
    }

    /// The places, and after them the links, that a way takes.
    fn bookings(&self, way: &[Stop]) -> impl Iterator<Item = (usize, Range<Tick>)> {
        let links = way.windows(2).filter_map(|pair| {
            Some((self.dwells.len() + pair[1].link?, pair[0].leave..pair[1].arrive.max(pair[0].leave + 1)))
        });
        way.iter().map(|stop| (stop.place, stop.arrive..stop.leave)).chain(links)
    }

    /// From arriving at each place to arriving at the goal, with nobody in the way.
    fn ticks_to(&self, goal: usize) -> Vec<Tick> {
        let mut ticks = vec![NEVER; self.dwells.len()];
        ticks[goal] = 0;
        // Where all steps are alike, the places come up in order without a heap.
        let (mut queue, mut heap) = (VecDeque::from([goal]), BinaryHeap::new());
        while let Some(place) = queue.pop_front().or_else(|| heap.pop().map(|Reverse((_, place))| place)) {
            for exit in &self.exits[place] {
                let by_here = ticks[place].saturating_add(exit.ticks).saturating_add(self.dwells[exit.to]);
                if by_here < ticks[exit.to] {
                    ticks[exit.to] = by_here;
                    if self.is_even {
                        queue.push_back(exit.to)
                    } else {
                        heap.push(Reverse((by_here, exit.to)))
                    }
                }
            }
        }
        ticks
    }
}

/// The network as one traveller finds it.
struct View<'a> {
    network: &'a Network,
    booked: &'a [Calendar],
    ticks_left: &'a [Tick],
    to: usize,
}

impl Ways for View<'_> {
    fn exits(&self, place: usize) -> impl Iterator<Item = Exit> {
        self.network.exits[place].iter().copied()
    }

    fn halt(&self, place: usize) -> Halt {
        Halt { least: self.network.dwells[place], step: 1 }
    }

    fn calendar(&self, place: usize) -> &Calendar {
        &self.booked[place]
    }

    fn next_opening(&self, exit: Exit, leave: Tick) -> Tick {
        self.booked[self.network.dwells.len() + exit.link].first_free(leave, exit.ticks.max(1))
    }

    fn is_goal(&self, place: usize) -> bool {
        place == self.to
    }

    fn ticks_left(&self, place: usize) -> Tick {
        self.ticks_left[place]
    }

    fn soonest_finish(&self) -> Tick {
        self.booked[self.to].free_after(0).last().map_or(0, |span| span.start)
    }
}
