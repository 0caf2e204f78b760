//! How many of something have arrived in the current second.

use std::time::Duration;

use super::Notice;

pub struct Rate {
    what: &'static str,
    limit: u32,
    second: u64,
    count: u32,
}

impl Rate {
    pub fn new(limit: u32, what: &'static str) -> Self {
        Self { what, limit, second: 0, count: 0 }
    }

    /// Counts one more, and fails if it is past the limit.
    pub fn count(&mut self, now: Duration) -> Result<(), Notice> {
        if self.second != now.as_secs() {
            (self.second, self.count) = (now.as_secs(), 0);
        }
        self.count = self.count.saturating_add(1);
        let Self { what, limit, .. } = *self;
        if self.count > limit { Err(Notice::TooFast { limit, what }) } else { Ok(()) }
    }
}
