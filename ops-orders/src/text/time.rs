//! Times as people type them.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::Offset;

use super::{Mistake, quantity};
use crate::Moment;

/// Reads an offset from the start (`10 min`, `H+10 min`), UTC (`2030-05-14T06:30Z`), or a date-time group
/// (`140630Z MAY 30`).
impl FromStr for Moment {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let typed = text.trim().to_uppercase();
        if let Some(time) = utc(&typed).or_else(|| date_time_group(&typed)) {
            return Ok(Moment::At(time));
        }
        let offset = typed.split_once('+').filter(|(hour, _)| matches!(hour.trim(), "H" | "T"));
        quantity::seconds(offset.map_or(text, |(_, offset)| offset)).map(Moment::SecondsIn).map_err(|mistake| {
            Mistake::new(
                mistake.cause.replace("a length of time", "a time"),
                "write an offset such as 10 min, UTC such as 2030-05-14T06:30Z, or a group such as 140630Z MAY 30",
            )
        })
    }
}

/// A time without a zone is UTC.
fn utc(text: &str) -> Option<Timestamp> {
    // Without its hyphens, a date could be a number whose unit was forgotten.
    text.get(4..5).filter(|&fifth| fifth == "-")?;
    let civil = || Offset::UTC.to_timestamp(text.trim_end_matches("UTC").trim_end().parse().ok()?).ok();
    text.replace(" Z", "Z").parse().ok().or_else(civil)
}

/// Day, hour, minute and perhaps second, then a zone letter, the month and the year.
fn date_time_group(text: &str) -> Option<Timestamp> {
    let packed: String = text.split_whitespace().collect();
    let (clock, rest) = packed.split_at(packed.find(|c: char| !c.is_ascii_digit())?);
    let (zone, date) = rest.split_at_checked(1)?;
    let hours_east = "YXWVUTSRQPONZABCDEFGHIKLM".find(zone)? as i8 - 12;
    let seconds = match clock.len() {
        6 => "00",
        8 => "",
        _ => return None,
    };
    let format = match date.len() {
        5 => "%d%H%M%S %b%y",
        7 => "%d%H%M%S %b%Y",
        _ => return None,
    };
    let civil: DateTime =
        strtime::parse(format, format!("{clock}{seconds} {date}")).ok()?.to_datetime().ok()?;
    Offset::from_hours(hours_east).ok()?.to_timestamp(civil).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_in_any_spelling_is_one_moment() {
        let expected = Moment::At("2030-05-14T06:30:00Z".parse().unwrap());
        for text in [
            "2030-05-14T06:30Z",
            "2030-05-14 06:30",
            "2030-05-14 06:30:00 utc",
            "2030-05-14t08:30+02:00",
            "140630ZMAY30",
            "14 0630z may 2030",
            "14063000Z MAY 30",
            "140130R MAY 30",
            "141630K MAY 30",
        ] {
            assert_eq!(text.parse(), Ok(expected), "{text}");
        }
        assert_eq!("h + 10min".parse(), Ok(Moment::SecondsIn(600.0)));
    }

    #[test]
    fn incomplete_and_impossible_times_are_refused() {
        for text in
            ["140630Z", "310630ZFEB30", "140630JMAY30", "06:30", "20300514", "-5 min", "01/02/2030", "é"]
        {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
