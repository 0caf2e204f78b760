//! What all the rows say, case by case. A failed row is counted, and is in no estimate.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::design::{Design, Run};
use super::row::{OUTCOME, Row, WALL_SECONDS};
use super::statistics::{Estimate, Moments, rounded};

const OUTCOMES: [&str; 4] = ["achieved", "unachievable", "irrelevant", "unfinished"];
const MOST_FAILURES: usize = 20;

#[derive(Clone, Default)]
struct Column {
    numbers: Moments,
    outcomes: [u64; OUTCOMES.len()],
}

#[derive(Default)]
struct Sums {
    runs: u64,
    failed: u64,
    columns: Vec<Column>,
}

/// The rows, as they are added up.
#[derive(Default)]
pub struct Totals {
    /// In the order in which they first turned up.
    pub columns: Vec<String>,
    places: HashMap<String, usize>,
    cases: BTreeMap<usize, Sums>,
    /// The first few.
    pub failures: Vec<(Run, String)>,
}

#[derive(Serialize)]
pub struct Case {
    pub case: usize,
    /// By their paths.
    pub values: BTreeMap<String, String>,
    pub runs: u64,
    pub failed: u64,
    pub measures: Vec<Measure>,
}

#[derive(Serialize)]
pub struct Measure {
    pub measure: String,
    pub kind: &'static str,
    #[serde(flatten)]
    pub estimate: Estimate,
}

impl Totals {
    pub fn add(&mut self, row: Row) {
        let sums = self.cases.entry(row.run.case).or_default();
        sums.runs += 1;
        sums.failed += u64::from(row.error.is_some());
        self.failures
            .extend(row.error.filter(|_| self.failures.len() < MOST_FAILURES).map(|why| (row.run, why)));
        for (name, value) in row.cells {
            let is_outcome = name.ends_with(OUTCOME);
            let at = *self.places.entry(name).or_insert_with_key(|name| {
                self.columns.push(name.clone());
                self.columns.len() - 1
            });
            sums.columns.resize(self.columns.len(), Column::default());
            if let Some(number) = value.as_f64() {
                sums.columns[at].numbers.add(number);
            } else if let Some(outcome) = OUTCOMES.iter().position(|&word| is_outcome && value == word) {
                sums.columns[at].outcomes[outcome] += 1;
            }
        }
    }

    /// A row's cells, one for each column.
    pub fn align(&self, cells: Vec<(String, Value)>) -> Vec<Value> {
        let mut aligned = vec![Value::Null; self.columns.len()];
        cells.into_iter().for_each(|(name, value)| aligned[self.places[&name]] = value);
        aligned
    }

    pub fn cases(&self, design: &Design) -> Vec<Case> {
        let paths = design.0.iter().map(|factor| factor.path.clone());
        let case = |(&case, sums): (&usize, &Sums)| Case {
            case,
            values: paths.clone().zip(design.values(case).into_iter().map(String::from)).collect(),
            runs: sums.runs,
            failed: sums.failed,
            measures: self
                .columns
                .iter()
                .zip(&sums.columns)
                .flat_map(|(name, it)| it.measures(name))
                .collect(),
        };
        self.cases.iter().map(case).collect()
    }
}

impl Column {
    fn measures(&self, name: &str) -> Vec<Measure> {
        let of = self.outcomes.iter().sum();
        let share = |(outcome, count)| Measure {
            measure: format!("{}.{outcome}", name.strip_suffix(OUTCOME).unwrap_or(name)),
            kind: "share",
            estimate: Estimate::share(count, of),
        };
        let mean =
            self.numbers.mean().map(|estimate| Measure { measure: name.into(), kind: "mean", estimate });
        OUTCOMES.into_iter().zip(self.outcomes).filter(|_| of > 0).map(share).chain(mean).collect()
    }
}

impl Measure {
    pub fn is_share(&self) -> bool {
        self.kind == "share"
    }

    /// The computer's speed is no finding.
    pub fn is_finding(&self) -> bool {
        self.measure != WALL_SECONDS
    }

    pub fn words(&self, number: f64) -> String {
        if self.is_share() {
            format!("{}%", rounded((number * 1000.0).round() / 10.0))
        } else {
            rounded(number)
        }
    }

    /// As in `8.5 (8.1 to 8.9)`.
    pub fn with_interval(&self) -> String {
        let Estimate { estimate, low, high, .. } = self.estimate;
        match low.zip(high).filter(|(low, high)| low < high) {
            Some((low, high)) => {
                format!("{} ({} to {})", self.words(estimate), self.words(low), self.words(high))
            }
            None => self.words(estimate),
        }
    }
}

/// The headlines: which orders were achieved, and at what loss.
pub fn tell(cases: &[Case], design: &Design, out: &mut impl Write) -> io::Result<()> {
    const MOST_CASES: usize = 12;
    const MOST_LINES: usize = 8;
    for case in cases.iter().take(MOST_CASES) {
        if !design.0.is_empty() {
            write!(out, "Case {}, {}: ", case.case, design.changes(case.case).join(", "))?;
        }
        let failed =
            if case.failed > 0 { format!(", of which {} failed", case.failed) } else { String::new() };
        writeln!(out, "{} run{}{failed}", case.runs, if case.runs == 1 { "" } else { "s" })?;
        let is_headline = |it: &&Measure| [".achieved", ".lost"].iter().any(|end| it.measure.ends_with(end));
        let headlines = Vec::from_iter(case.measures.iter().filter(is_headline).take(MOST_LINES));
        let width = headlines.iter().map(|it| it.measure.chars().count()).max().unwrap_or_default();
        for measure in headlines {
            writeln!(out, "  {:width$}  {}", measure.measure, measure.with_interval())?;
        }
    }
    if cases.len() > MOST_CASES {
        writeln!(out, "The other cases are in summary.csv.")?;
    }
    Ok(())
}
