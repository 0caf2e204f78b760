//! C2SIM's dates and durations.

use jiff::civil::Time;
use jiff::{Span, Timestamp};

use crate::Moment;
use crate::foreign::{Node, Notes};
use crate::text::Tag;
use crate::text::quantity::LONGEST_S;

const NO_DATE: &str = "0000-00-00T";

/// The `IsoDateTime` in an element. On the date 0000-00-00, a time is an offset from the start.
pub fn moment(node: Node, notes: &mut Notes) -> Option<Moment> {
    let text = node.value("IsoDateTime")?;
    let moment = match text.strip_prefix(NO_DATE) {
        Some(clock) => (clock.trim_end_matches('Z').parse::<Time>().ok())
            .map(|time| Moment::SecondsIn(time.duration_since(Time::midnight()).as_secs_f64())),
        None => text.parse().ok(),
    };
    if moment.is_none() {
        notes.add(&node.spot(), format!("\"{text}\" is not a time"), "it is taken as not given");
    }
    moment.filter(|&moment| moment != Moment::SecondsIn(0.0))
}

/// The `IsoTimeDuration` in an element, or zero.
pub fn seconds(node: Node, notes: &mut Notes) -> f64 {
    let Some(text) = node.value("IsoTimeDuration") else { return 0.0 };
    let read = text.parse::<Span>().ok().map(|span| {
        let days = i64::from(span.get_years()) * 365
            + i64::from(span.get_months()) * 30
            + i64::from(span.get_weeks() * 7 + span.get_days());
        let minutes = (days * 24 + i64::from(span.get_hours())) * 60 + span.get_minutes();
        (minutes * 60 + span.get_seconds()) as f64
    });
    read.filter(|seconds| (0.0..=LONGEST_S).contains(seconds)).unwrap_or_else(|| {
        notes.add(&node.spot(), format!("\"{text}\" is not a delay of up to a year"), "it is taken as none");
        0.0
    })
}

pub fn date(time: Option<Timestamp>) -> Tag {
    let text = time.map_or(format!("{NO_DATE}00:00:00Z"), |time| time.strftime("%FT%TZ").to_string());
    Tag::leaf("IsoDateTime", text)
}

pub fn duration(seconds: f64) -> Tag {
    let whole = seconds.round() as u64;
    let (days, hours, minutes, seconds) = (whole / 86_400, whole / 3600 % 24, whole / 60 % 60, whole % 60);
    let (months, days) = if days > 99 { (days / 30, days % 30) } else { (0, days) };
    Tag::leaf("IsoTimeDuration", format!("P00Y{months:02}M{days:02}DT{hours:02}H{minutes:02}M{seconds:02}S"))
}
