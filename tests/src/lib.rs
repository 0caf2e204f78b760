//! Whole missions and interoperability: a way to fly a [`Mission`], a checker that sees the true world, and
//! the seeded [`campaign`].

pub mod campaign;
mod checker;
pub mod front;
pub mod learning;
pub mod mapf;
mod mission;
mod stations;
pub mod survey;
pub mod trials;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use mission::{Mission, Run, When};

/// A path in other people's data, which lies beside the workspace. Where it is absent a test skips, but not in CI.
pub fn shared_data(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(path);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
    // The test harness would hide what `eprintln!` says.
    let _ = writeln!(std::io::stderr(), "SKIPPED: {} is missing", path.display());
    None
}
