//! The times at which one thing is taken.

use std::ops::Range;

use super::{NEVER, Tick};

#[derive(Clone, Debug, Default)]
pub struct Calendar {
    /// In order, with a gap between each two.
    taken: Vec<Range<Tick>>,
}

impl Calendar {
    pub fn take(&mut self, mut span: Range<Tick>) {
        if span.is_empty() {
            return;
        }
        let first = self.taken.partition_point(|taken| taken.end < span.start);
        let touched = first..self.taken.partition_point(|taken| taken.start <= span.end);
        for taken in &self.taken[touched.clone()] {
            span = span.start.min(taken.start)..span.end.max(taken.end);
        }
        self.taken.splice(touched, [span]);
    }

    pub fn clear(&mut self) {
        self.taken.clear();
    }

    /// The free spans that end after `tick`, whole.
    pub fn free_after(&self, tick: Tick) -> impl Iterator<Item = Range<Tick>> {
        let first = self.taken.partition_point(|taken| taken.start <= tick);
        let start = |gap: usize| gap.checked_sub(1).map_or(0, |before| self.taken[before].end);
        let end = |gap: usize| self.taken.get(gap).map_or(NEVER, |next| next.start);
        (first..=self.taken.len()).map(move |gap| start(gap)..end(gap)).filter(|span| !span.is_empty())
    }

    /// The first tick from `tick` on that begins a free stretch of this length.
    pub fn first_free(&self, tick: Tick, ticks: Tick) -> Tick {
        let mut spans = self.free_after(tick).map(|span| span.start.max(tick)..span.end);
        spans.find(|span| span.start.saturating_add(ticks) <= span.end).map_or(NEVER, |span| span.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_that_touch_become_one() {
        let mut calendar = Calendar::default();
        [10..12, 0..2, 5..7, 7..10, 20..NEVER].into_iter().for_each(|span| calendar.take(span));
        assert_eq!(calendar.free_after(1).collect::<Vec<_>>(), [2..5, 12..20]);
        assert_eq!([3, 4, 9].map(|ticks| calendar.first_free(0, ticks)), [2, 12, NEVER]);
    }
}
