//! A batch's `report.html`: one file, without scripts.

use std::collections::{BTreeMap, HashMap};

use super::design::{Design, Run};
use super::plot::{self, Histogram, MOST_SERIES, escaped};
use super::row::Row;
use super::summary::{Case, Measure};

/// Whatever is left out is in `summary.csv`.
const MOST_PLOTS: usize = 60;
const MOST_SECTIONS: usize = 8;
const MOST_LINES: usize = 200;

/// By column. Only a batch of one case has any.
pub struct Histograms(HashMap<String, Histogram>);

impl Histograms {
    pub fn for_cases(cases: &[Case], design: &Design) -> Self {
        let measures = cases.iter().filter(|_| design.cases() == 1).flat_map(|case| &case.measures);
        let histogram =
            |it: &Measure| Some((it.measure.clone(), Histogram::between(it.estimate.min?, it.estimate.max?)));
        Self(measures.filter_map(histogram).collect())
    }

    pub fn add(&mut self, row: &Row) {
        for (name, value) in &row.cells {
            self.0
                .get_mut(name)
                .zip(value.as_f64())
                .into_iter()
                .for_each(|(histogram, it)| histogram.add(it));
        }
    }
}

/// One measure, by the number of each case that has it.
type Across<'a> = BTreeMap<usize, &'a Measure>;

/// In the order of the columns.
fn measures(cases: &[Case]) -> Vec<(&str, Across<'_>)> {
    let (mut list, mut places) = (Vec::<(&str, Across)>::new(), HashMap::new());
    for case in cases {
        for measure in case.measures.iter().filter(|it| it.is_finding()) {
            let at = *places.entry(&measure.measure).or_insert_with(|| {
                list.push((&measure.measure, Across::new()));
                list.len() - 1
            });
            list[at].1.insert(case.case, measure);
        }
    }
    list
}

/// What a measure was in every run, if it never varied. That an order was always achieved is still worth its interval.
fn constant(name: &str, across: &Across) -> Option<String> {
    let first = across.values().next()?;
    let value = if first.is_share() { 0.0 } else { first.estimate.estimate };
    let is_same = |it: &&Measure| it.estimate.estimate == value && it.estimate.min == it.estimate.max;
    (across.values().all(is_same) && !name.ends_with(".achieved")).then(|| first.words(value))
}

fn table(heading: &[&str], lines: impl Iterator<Item = Vec<String>>) -> String {
    let line = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        format!(
            "<tr>{}</tr>\n",
            String::from_iter(cells.map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell))))
        )
    };
    let lines = lines.take(MOST_LINES).map(|cells| line("td", &mut cells.iter().map(String::as_str)));
    format!("<table>{}{}</table>\n", line("th", &mut heading.iter().copied()), String::from_iter(lines))
}

/// The spread of each measure's runs, and each order's outcomes side by side.
fn spreads(varying: &[(&str, Across)], histograms: &Histograms) -> String {
    let measures = Vec::from_iter(varying.iter().flat_map(|(_, across)| across.values().copied()));
    fn parts(measure: &Measure) -> (&str, &str) {
        measure.measure.rsplit_once('.').unwrap_or_default()
    }
    let figure = |same: &[&Measure]| match histograms.0.get(&same[0].measure) {
        Some(histogram) => histogram.figure(same[0]),
        None => {
            let labels = Vec::from_iter(same.iter().map(|it| parts(it).1.to_owned()));
            let note = format!("{} {}", labels[0], same[0].with_interval());
            plot::intervals(parts(same[0]).0, &note, &labels, &[same.iter().copied().map(Some).collect()])
        }
    };
    let figures =
        measures.chunk_by(|a, b| a.is_share() && b.is_share() && parts(a).0 == parts(b).0).map(figure);
    format!("<h2>Runs, by what came of them</h2>\n<section>{}</section>\n", String::from_iter(figures))
}

/// The factor with the most values goes along the bottom. Each mix of the others is a series.
fn effects(varying: &[(&str, Across)], design: &Design) -> String {
    let most = design.0.iter().enumerate().rev().max_by_key(|(_, factor)| factor.values.len());
    let Some((along, factor)) = most else { return String::new() };
    let mut series = Vec::<(String, Vec<usize>)>::new();
    let stride = Design(design.0[along + 1..].into()).cases();
    for first in (1..=design.cases()).filter(|&case| design.values(case)[along] == factor.values[0]) {
        let mut others = design.changes(first);
        others.remove(along);
        series.push((others.join(", "), (first..).step_by(stride).take(factor.values.len()).collect()));
    }
    let section = |series: &[(String, Vec<usize>)]| {
        let key =
            |(at, (name, _)): (usize, &(String, _))| format!(r#"<li class="s{at}">{}</li>"#, escaped(name));
        let legend = String::from_iter(series.iter().enumerate().filter(|(_, it)| !it.0.is_empty()).map(key));
        let figures = varying.iter().map(|(name, across)| {
            let of = |(_, cases): &(_, Vec<_>)| cases.iter().map(|case| across.get(case).copied()).collect();
            plot::intervals(name, "", &factor.values, &Vec::from_iter(series.iter().map(of)))
        });
        let (path, figures) = (escaped(&factor.path), String::from_iter(figures));
        format!("<h2>By {path}</h2>\n<ul>{legend}</ul>\n<section>{figures}</section>\n")
    };
    let more = if series.len() > MOST_SECTIONS * MOST_SERIES {
        "<p>The other cases are not plotted.</p>"
    } else {
        ""
    };
    String::from_iter(series.chunks(MOST_SERIES).take(MOST_SECTIONS).map(section)) + more
}

pub fn html(
    name: &str,
    design: &Design,
    cases: &[Case],
    histograms: &Histograms,
    failures: &[(Run, String)],
) -> String {
    let (constants, mut varying): (Vec<_>, Vec<_>) =
        measures(cases).into_iter().partition(|(name, across)| constant(name, across).is_some());
    let unplotted = varying.split_off(varying.len().min(MOST_PLOTS)).len();
    let mut body =
        if design.cases() == 1 { spreads(&varying, histograms) } else { effects(&varying, design) };
    if unplotted > 0 {
        body += &format!("<p>{unplotted} more measures are not plotted.</p>\n");
    }
    if !failures.is_empty() {
        let lines =
            failures.iter().map(|(run, why)| vec![run.case.to_string(), run.seed.to_string(), why.clone()]);
        body += &format!("<h2>The first failed runs</h2>\n{}", table(&["case", "seed", "error"], lines));
    }
    let paths = design.0.iter().map(|factor| factor.path.as_str());
    let lines = cases.iter().map(|it| {
        let values = design.values(it.case).into_iter().map(String::from);
        [it.case.to_string()]
            .into_iter()
            .chain(values)
            .chain([it.runs, it.failed].map(|n| n.to_string()))
            .collect()
    });
    let heading = Vec::from_iter(["case"].into_iter().chain(paths).chain(["runs", "failed"]));
    body += &format!("<h2>Cases</h2>\n{}", table(&heading, lines));
    let lines = constants
        .iter()
        .map(|(name, across)| vec![(*name).into(), constant(name, across).unwrap_or_default()]);
    body += &format!("<h2>The same in every run</h2>\n{}", table(&["measure", "value"], lines));
    format!(
        include_str!("../../web/batch.html"),
        style = include_str!("../../web/batch.css"),
        name = escaped(name),
        runs = cases.iter().map(|case| case.runs).sum::<u64>(),
        failed = cases.iter().map(|case| case.failed).sum::<u64>(),
        body = body,
    )
}
