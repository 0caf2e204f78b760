//! What the page is told of a draft: its mistakes, each at its element, and what its values mean.

use std::cell::RefCell;
use std::collections::BTreeMap;

use roxmltree::Document;
use serde_json::{Value, json};
use sortie_ops_orders::{Problem, Reading, quantity};
use sortie_terrain::LatLon;

use crate::load::Stage;
use crate::web::chart;

pub fn verdict(name: &str, document: &Document, stage: &mut Stage) -> Value {
    let (text, stage) = (document.input_text(), RefCell::new(stage));
    let reading = Reading::from_text(name, text);
    let misplaced =
        reading.as_ref().ok().and_then(|it| it.check_places(|at| stage.borrow_mut().reaches(at)).err());
    let problems = reading.as_ref().err().into_iter().chain(&misplaced).flat_map(|problems| problems.iter());
    let notes = reading.iter().flat_map(|reading| &reading.notes);

    let line_starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let starts =
        Vec::from_iter(document.descendants().filter(|it| it.is_element()).map(|it| it.range().start));
    // The first element that starts on the line, or else the last before it.
    let element_on = |line: usize| {
        let [from, until] = [line - 1, line].map(|at| line_starts.get(at).copied().unwrap_or(text.len()));
        let first = starts.partition_point(|&start| start < from);
        if starts.get(first).is_some_and(|&start| start < until) { first } else { first.saturating_sub(1) }
    };
    let describe = |problem: &Problem| {
        let own = problem.spot.as_ref().filter(|spot| spot.to_string() == format!("{name}:{}", spot.line()));
        let cause = if own.is_some() { problem.mistake.cause.clone() } else { problem.to_string() };
        json!({"element": own.map(|spot| element_on(spot.line())), "cause": cause, "cure": problem.mistake.cure})
    };

    let written =
        document.descendants().flat_map(|node| node.attributes().map(|it| it.value()).chain(node.text()));
    let values = written.flat_map(|value| value.split(';')).map(str::trim);
    let places =
        values.clone().filter_map(|value| Some((value, chart::place(value.parse::<LatLon>().ok()?))));
    let metres = values.filter_map(|value| Some((value, quantity::metres(value).ok()?)));
    let scenario = reading.as_ref().ok().map(|reading| &reading.scenario);
    let measures = scenario.iter().flat_map(|it| &it.orders).flat_map(chart::measures_of).map(chart::measure);
    json!({
        "problems": problems.map(describe).collect::<Value>(),
        "notes": notes.map(describe).collect::<Value>(),
        "places": BTreeMap::from_iter(places),
        "metres": BTreeMap::from_iter(metres),
        "measures": measures.collect::<Value>(),
        "platforms": scenario.map(|scenario| chart::platforms(&scenario.catalogue)),
    })
}
