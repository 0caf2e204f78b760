//! The files that are made from the rows: `results.csv`, the summaries and the page.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::design::Design;
use super::folder::{Charter, ESTIMATES, FORMAT, Folder, PAGE, RESULTS, SUMMARY};
use super::journal::Index;
use super::page::{self, Histograms};
use super::row::Row;
use super::study::checksum_of_file;
use super::summary::{self, Case, Totals};
use crate::failure::Failure;

/// `summary.json`. It is removed first and written last, so while it is there it speaks for all the files.
#[derive(Serialize, Deserialize)]
struct Summary<'a> {
    format: u32,
    runs: usize,
    failed: usize,
    results_crc32: u32,
    confidence: f64,
    #[serde(skip_deserializing)]
    cases: &'a [Case],
}

/// Brings the files up to date with the rows, and says what came of them.
pub fn gather(folder: &Folder, index: &mut Index) -> Result<(), Failure> {
    let (Charter { name, recipe, .. }, _lock) = (folder.charter()?, folder.lock("gathering")?);
    index.refresh()?;
    let ((runs, failed), design, out) = (index.counts(), &recipe.vary, &mut io::stdout().lock());
    if let Ok(earlier) = folder.read_json::<Summary>(SUMMARY) {
        let is_edited = checksum_of_file(&folder.join(RESULTS)).is_ok_and(|it| it != earlier.results_crc32);
        let is_whole = [RESULTS, ESTIMATES, PAGE].iter().all(|name| folder.join(name).exists());
        if is_edited {
            set_aside(folder).map_err(|error| folder.unwritable(&error))?;
        } else if is_whole && (earlier.runs, earlier.failed) == (runs, failed) {
            return Ok(writeln!(out, "Nothing is new. The results are in {}", folder.0.display())?);
        }
        fs::remove_file(folder.join(SUMMARY)).map_err(|error| folder.unwritable(&error))?;
    }
    let mut totals = Totals::default();
    for row in index.rows() {
        totals.add(row?);
    }
    let cases = totals.cases(design);
    let mut histograms = Histograms::for_cases(&cases, design);
    let rows = index.rows().inspect(|row| row.iter().for_each(|row| histograms.add(row)));
    folder.replace(RESULTS, |out| write_rows(rows, &totals, design, out))?;
    folder.replace(ESTIMATES, |out| write_estimates(&cases, design, out))?;
    let page = page::html(&name, design, &cases, &histograms, &totals.failures);
    folder.replace(PAGE, |out| out.write_all(page.as_bytes()))?;
    let results_crc32 = checksum_of_file(&folder.join(RESULTS))?;
    let summary = Summary { format: FORMAT, runs, failed, results_crc32, confidence: 0.95, cases: &cases };
    folder.replace_json(SUMMARY, &summary)?;
    summary::tell(&cases, design, out)?;
    Ok(writeln!(out, "Brackets hold 95% confidence intervals. The results are in {}", folder.0.display())?)
}

/// It may hold somebody's work.
fn set_aside(folder: &Folder) -> io::Result<()> {
    let mut names = (1_u64..).map(|number| folder.join(format!("results-edited-{number}.csv")));
    let kept = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    tracing::warn!("{RESULTS} is not as it was written, so it is kept as {} and made again", kept.display());
    fs::rename(folder.join(RESULTS), kept)
}

/// A spreadsheet would run text that starts like a formula.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}").into() } else { text.into() }
}

fn write_texts<'a>(
    table: &mut csv::Writer<impl Write>,
    texts: impl IntoIterator<Item = &'a str>,
) -> csv::Result<()> {
    texts.into_iter().try_for_each(|text| table.write_field(as_text(text).as_bytes()))
}

fn paths(design: &Design) -> impl Iterator<Item = &str> {
    design.0.iter().map(|factor| factor.path.as_str())
}

fn write_rows(
    rows: impl Iterator<Item = io::Result<Row>>,
    totals: &Totals,
    design: &Design,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let heading = ["case", "seed"].into_iter().chain(paths(design)).chain(["status", "error"]);
    write_texts(&mut table, heading.chain(totals.columns.iter().map(String::as_str)))?;
    table.write_record(None::<&str>)?;
    for row in rows {
        let Row { run, error, cells } = row?;
        write_texts(&mut table, [&*run.case.to_string(), &run.seed.to_string()])?;
        write_texts(&mut table, design.values(run.case))?;
        write_texts(&mut table, error.as_deref().map_or(["ok", ""], |error| ["failed", error]))?;
        table.write_record(totals.align(cells).iter().map(|cell| match cell {
            Value::String(text) => as_text(text).into(),
            Value::Null => String::new(),
            number => number.to_string(),
        }))?;
    }
    table.flush()
}

fn write_estimates(cases: &[Case], design: &Design, out: impl Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    write_texts(&mut table, ["case"].into_iter().chain(paths(design)))?;
    table.write_record([
        "runs", "failed", "measure", "kind", "n", "estimate", "low", "high", "sd", "min", "max",
    ])?;
    for case in cases {
        for measure in &case.measures {
            let [number, runs, failed] = [case.case as u64, case.runs, case.failed].map(|it| it.to_string());
            write_texts(&mut table, [&*number].into_iter().chain(design.values(case.case)))?;
            write_texts(&mut table, [&*runs, &failed, &measure.measure, measure.kind])?;
            let it = measure.estimate;
            let figures = [Some(it.n as f64), Some(it.estimate), it.low, it.high, it.sd, it.min, it.max];
            table.write_record(figures.map(|figure| figure.map(|it| it.to_string()).unwrap_or_default()))?;
        }
    }
    table.flush()
}
