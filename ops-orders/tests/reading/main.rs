//! Reading scenarios as their authors write them, rightly and wrongly.

mod catalogues;
mod mistakes;
mod spellings;
mod surveys;
mod understanding;

use sortie_ops_orders::{Problems, Reading};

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
