//! Orders that wait for others to end.

use super::Headquarters;

impl Headquarters {
    /// Clears each order whose predecessors have all been concluded, once its delay has run.
    pub(super) fn end_waits(&mut self, now_s: f64) {
        for at in 0..self.assignments.len() {
            let (all, follower) = (&self.assignments, &self.assignments[at]);
            let after = &follower.tasking.order.after;
            let mut earlier = all.iter().filter(|other| after.orders.contains(&other.source));
            if follower.follows && earlier.all(|other| other.conclusion().is_some()) {
                let start_s = now_s + after.delay_s;
                self.assignments[at].follow_on(start_s);
            }
        }
    }
}
