//! Orders that wait for others to end.

use super::Headquarters;

impl Headquarters {
    /// Clears each order whose predecessors have all been concluded, once its delay has run.
    pub(super) fn end_waits(&mut self, now_s: f64) {
        self.followers.retain(|&at| {
            let after = &self.assignments[at].tasking.order.after;
            let mut earlier = self.assignments.iter().filter(|other| after.orders.contains(&other.source));
            let (is_clear, start_s) =
                (earlier.all(|other| other.conclusion().is_some()), now_s + after.delay_s);
            if is_clear {
                self.assignments[at].follow_on(start_s);
            }
            !is_clear
        });
    }
}
