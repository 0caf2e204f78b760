//! Which runs a batch has: every seed of every case. A case takes one value of each factor.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub const MOST_CASES: usize = 10_000;
pub const MOST_RUNS: u64 = 10_000_000;

/// Runs are sorted by case, and then by seed. Cases are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Run {
    pub case: usize,
    pub seed: u64,
}

pub fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.trim().parse::<u64>(), last.trim_start_matches('=').trim().parse::<u64>()) {
        (Ok(first), Ok(last)) if first > last => {
            Err(format!("write the smaller first, as in {last}..{first}"))
        }
        (Ok(first), Ok(last)) => Ok(first..=last),
        _ => Err("write the first and the last, as in 1..100, or one alone".into()),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    pub path: String,
    pub values: Vec<String>,
}

impl Factor {
    /// `PATH=` and a list of values and ranges. A list that has a `|` is split only there, so a value can hold commas.
    pub fn parse(text: &str) -> Result<Self, String> {
        let example = "write it like visibility=2km,5km or \"A CO.count=4..8:2\"";
        let (path, list) = text.split_once('=').filter(|(path, _)| !path.trim().is_empty()).ok_or(example)?;
        if text.contains(char::is_control) {
            return Err("it has a control code in it".into());
        }
        let mut values = Vec::new();
        for item in list.split(if list.contains('|') { '|' } else { ',' }).map(str::trim) {
            match item.split_once("..").and_then(|(first, rest)| Some((Figure::parse(first)?, rest))) {
                Some((first, rest)) => values.extend(range(first, rest)?),
                None => values.extend((!item.is_empty()).then(|| item.to_owned())),
            }
            if values.len() > MOST_CASES {
                return Err(too_many());
            }
        }
        let is_place = |name: &str| ["at", "to", "from", "into"].contains(&name.trim());
        if path.rsplit('.').next().is_some_and(is_place) && values.iter().any(|it| it.parse::<f64>().is_ok())
        {
            return Err("put | between places, or after a lone one, as in 36.5,-84.5|36.6,-84.5".into());
        }
        let mut seen = BTreeSet::new();
        match values.iter().find(|value| !seen.insert(*value)) {
            Some(value) => Err(format!("it has {value} twice")),
            None if values.is_empty() => Err(example.into()),
            None => Ok(Self { path: path.trim().into(), values }),
        }
    }
}

fn too_many() -> String {
    format!("it has more values than the limit of {MOST_CASES}")
}

/// A number, and whatever follows it.
#[derive(Clone, Copy)]
struct Figure<'a> {
    number: f64,
    decimals: usize,
    unit: &'a str,
}

impl<'a> Figure<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let (digits, unit) =
            text.split_at(text.find(|c| !matches!(c, '0'..='9' | '.' | '-')).unwrap_or(text.len()));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(12));
        Some(Self { number: digits.parse().ok().filter(|number: &f64| number.is_finite())?, decimals, unit })
    }
}

/// `rest` is `LAST` or `LAST:STEP`.
fn range(first: Figure, rest: &str) -> Result<Vec<String>, String> {
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let (Some(last), Some(by)) = (Figure::parse(last), Figure::parse(step.unwrap_or("1"))) else {
        return Err("write a range like 2..10:2km, which goes from 2 km to 10 km in steps of 2 km".into());
    };
    let mut units = [first, last, by].into_iter().map(|it| it.unit).filter(|unit| !unit.is_empty());
    let unit = units.next().unwrap_or_default();
    let decimals = first.decimals.max(last.decimals).max(by.decimals);
    // Without the allowance, 0.1..0.3:0.1 would stop at 0.2.
    let steps = ((last.number - first.number) / by.number + 1e-9).floor();
    if units.any(|other| !other.trim().eq_ignore_ascii_case(unit.trim())) {
        Err("write the ends and the step of a range in one unit".into())
    } else if step.is_none() && (decimals > 0 || !unit.is_empty()) {
        Err("only a range of counts can leave out its step; write it like 2..10:2km".into())
    } else if by.number <= 0.0 || steps < 0.0 {
        Err("a range goes upwards, in steps above zero".into())
    } else if steps >= MOST_CASES as f64 {
        Err(too_many())
    } else {
        let value = |step| format!("{:.decimals$}{unit}", first.number + f64::from(step) * by.number);
        Ok((0..=steps as u32).map(value).collect())
    }
}

/// The full factorial, in which the last factor changes fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Design(pub Vec<Factor>);

impl Design {
    pub fn cases(&self) -> usize {
        self.0.iter().fold(1, |cases, factor| cases.saturating_mul(factor.values.len()))
    }

    /// One for each factor.
    pub fn values(&self, case: usize) -> Vec<&str> {
        let (mut values, mut rest) = (Vec::new(), case - 1);
        for factor in self.0.iter().rev() {
            values.insert(0, factor.values[rest % factor.values.len()].as_str());
            rest /= factor.values.len();
        }
        values
    }

    /// Each as `PATH=VALUE`.
    pub fn changes(&self, case: usize) -> Vec<String> {
        self.0
            .iter()
            .zip(self.values(case))
            .map(|(factor, value)| format!("{}={value}", factor.path))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_ranges_give_their_values() {
        for (list, values) in [
            ("day, night,", &["day", "night"][..]),
            ("2..4,8", &["2", "3", "4", "8"]),
            ("2..7:2km", &["2km", "4km", "6km"]),
            ("80 kt .. 100 KT : 20 kt", &["80 kt", "100 kt"]),
            ("0.1..0.3:0.1", &["0.1", "0.2", "0.3"]),
            ("36.5,-84.5|36.6,-84.5", &["36.5,-84.5", "36.6,-84.5"]),
            ("../a.toml,../b.toml", &["../a.toml", "../b.toml"]),
        ] {
            assert_eq!(Factor::parse(&format!("x={list}")).unwrap().values, values);
        }
        for (list, cause) in [
            ("500m..2km:500m", "in one unit"),
            ("1km..5km", "its step"),
            ("5..1", "upwards"),
            ("1..5:0", "upwards"),
            ("1..99999999999", "limit"),
            ("1..3,2", "2 twice"),
            ("1..", "write a range"),
            ("", "write it like"),
        ] {
            assert!(Factor::parse(&format!("x={list}")).unwrap_err().contains(cause), "{list}");
        }
        assert!(Factor::parse("A CO.at=36.5,-84.5").unwrap_err().contains("put | between places"));
    }

    #[test]
    fn the_last_factor_changes_fastest() {
        let design = Design(["a=1,2", "b=x,y,z"].map(|text| Factor::parse(text).unwrap()).into());
        let cases = Vec::from_iter((1..=design.cases()).map(|case| design.values(case).concat()));
        assert_eq!(cases, ["1x", "1y", "1z", "2x", "2y", "2z"]);
    }
}
