//! Reading scenarios as their authors write them, rightly and wrongly.

mod c2sim;
mod catalogues;
mod changes;
mod corpus;
mod mistakes;
mod overlays;
mod sense;
mod spellings;
mod surveys;
mod understanding;
mod writing;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use sortie_ops_orders::{Ownership, Problems, Reading};
use tempfile::TempDir;

const ATTACK: &str = include_str!("attack.xml");

/// The sample, with the first `old` replaced.
fn edited(old: &str, new: &str) -> Result<Reading, Problems> {
    assert!(ATTACK.contains(old), "the sample has no {old}");
    Reading::from_text("attack.xml", &ATTACK.replacen(old, new, 1))
}

/// The sample, with more elements on line 2.
fn extended(more: &str) -> Result<Reading, Problems> {
    edited("<terrain", &format!("{more}<terrain"))
}

fn attack() -> Reading {
    extended("").unwrap()
}

fn saved(texts: &[String], folder: &TempDir) -> Vec<PathBuf> {
    let save = |(at, text)| {
        let path = folder.path().join(format!("{at}.xml"));
        std::fs::write(&path, text).unwrap();
        path
    };
    texts.iter().enumerate().map(save).collect()
}

/// Each text as a file.
fn read_owning(texts: &[String], ownership: &Ownership) -> Result<Reading, Problems> {
    Reading::files_owning(saved(texts, &TempDir::new().unwrap()), ownership)
}

fn read_all(texts: &[String]) -> Reading {
    read_owning(texts, &Ownership::All).unwrap_or_else(|problems| panic!("{:#?}", lines(problems)))
}

/// What xmllint says against the texts.
fn xmllint(schema: &Path, texts: &[String]) -> Result<(), String> {
    let folder = TempDir::new().unwrap();
    let output = Command::new("xmllint")
        .args(["--noout", "--schema"])
        .arg(schema)
        .args(saved(texts, &folder))
        .output();
    let output = output.expect("these tests need xmllint");
    let said = String::from_utf8_lossy(&output.stderr);
    let faults = said.lines().filter(|line| !line.ends_with(" validates")).take(10);
    if output.status.success() { Ok(()) } else { Err(faults.collect::<Vec<_>>().join("\n")) }
}

/// Other people's files, which are not part of the project.
fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{path:?} is missing");
        // Past the test harness, which would hide it.
        _ = writeln!(std::io::stderr(), "SKIPPED: {path:?} is missing");
    }
    path.exists().then_some(path)
}

/// Each problem as `file:line: cause | cure`.
fn lines(problems: Problems) -> Vec<String> {
    problems.iter().map(|problem| format!("{problem} | {}", problem.mistake.cure)).collect()
}

#[track_caller]
fn assert_one_problem<T: std::fmt::Debug>(result: Result<T, Problems>, place: &str, words: &str) {
    let Err(problems) = result else { panic!("nothing was refused where \"{words}\" was expected") };
    let lines = lines(problems);
    assert!(
        lines.len() == 1 && lines[0].starts_with(&format!("{place}:")) && lines[0].contains(words),
        "{lines:#?}"
    );
}
