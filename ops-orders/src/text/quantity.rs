//! Numbers with their units, as typed in a file or on the command line. None is negative.
//!
//! ```
//! use sortie_ops_orders::quantity;
//!
//! assert_eq!(quantity::metres("1.5km"), Ok(1500.0));
//! assert_eq!(quantity::seconds("1 h 30 minutes"), Ok(5400.0));
//! assert!(quantity::share("200%").is_err());
//! ```

use super::Mistake;

struct Dimension {
    name: &'static str,
    example: &'static str,
    /// The largest sensible value, and how to say it.
    most: (f64, &'static str),
    /// Each unit's size, and its spellings in lower case and without spaces.
    units: &'static [(f64, &'static str)],
}

pub(crate) const LONGEST_S: f64 = 366.0 * 86_400.0;
pub const KNOT_MPS: f64 = 1852.0 / 3600.0;

const LENGTH: Dimension = Dimension {
    name: "a distance",
    example: "300 m, 2 km, 50 ft or 3 nm",
    most: (1e6, "1000 km"),
    units: &[
        (1.0, "m metre metres meter meters"),
        (1000.0, "km kms kilometre kilometres kilometer kilometers"),
        (0.3048, "ft foot feet"),
        (0.9144, "yd yds yard yards"),
        (1852.0, "nm nmi nauticalmile nauticalmiles"),
        (1609.344, "mi mile miles"),
    ],
};

const TIME: Dimension = Dimension {
    name: "a length of time",
    example: "90 s, 10 min or 1 h 30 min",
    most: (LONGEST_S, "366 days"),
    units: &[
        (0.001, "ms millisecond milliseconds"),
        (1.0, "s sec secs second seconds"),
        (60.0, "m min mins minute minutes"),
        (3600.0, "h hr hrs hour hours"),
        (86_400.0, "d day days"),
    ],
};

const SPEED: Dimension = Dimension {
    name: "a speed",
    example: "100 kt, 50 m/s or 180 km/h",
    most: (3000.0, "3000 m/s"),
    units: &[
        (1.0, "m/s mps metrespersecond meterspersecond"),
        (KNOT_MPS, "kt kts kn knot knots"),
        (1.0 / 3.6, "km/h km/hr kmh kph kilometresperhour kilometersperhour"),
        (0.44704, "mph milesperhour"),
    ],
};

const SHARE: Dimension =
    Dimension { name: "a share", example: "70%", most: (1.0, "100%"), units: &[(0.01, "% percent pct")] };

const ANGLE: Dimension = Dimension {
    name: "an angle",
    example: "270 deg",
    most: (360.0, "360 deg"),
    units: &[(1.0, "° º deg degs degree degrees"), (360.0 / 6400.0, "mil mils")],
};

const FREQUENCY: Dimension = Dimension {
    name: "a frequency",
    example: "41.5 MHz",
    most: (3e11, "300 GHz"),
    units: &[(1.0, "hz hertz"), (1e3, "khz kilohertz"), (1e6, "mhz megahertz"), (1e9, "ghz gigahertz")],
};

pub fn metres(text: &str) -> Result<f64, Mistake> {
    LENGTH.read(text)
}

pub fn seconds(text: &str) -> Result<f64, Mistake> {
    TIME.read(text)
}

pub fn metres_per_second(text: &str) -> Result<f64, Mistake> {
    SPEED.read(text)
}

/// A percentage, as a number from 0 to 1.
pub fn share(text: &str) -> Result<f64, Mistake> {
    SHARE.read(text)
}

pub fn degrees(text: &str) -> Result<f64, Mistake> {
    ANGLE.read(text)
}

pub fn hertz(text: &str) -> Result<f64, Mistake> {
    FREQUENCY.read(text)
}

impl Dimension {
    /// Several terms add up, if each has a smaller unit than the one before.
    fn read(&self, text: &str) -> Result<f64, Mistake> {
        let text = text.trim();
        let wrong = |cause: &str| {
            Mistake::new(format!("\"{text}\" {cause}"), format!("write it like {}", self.example))
        };
        let not_one = || wrong(&format!("is not {}", self.name));
        if text.starts_with(['-', '−']) {
            return Err(wrong("is negative"));
        }
        let (mut rest, mut sum, mut last_size) = (text.trim_start_matches('+'), 0.0, f64::INFINITY);
        loop {
            let (digits, after) =
                rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(rest.len()));
            let (unit, after) =
                after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(after.len()));
            if digits.split(',').skip(1).any(|group| group.len() == 3 || group.contains('.')) {
                let cause = format!("the comma in \"{text}\" could mark thousands or decimals");
                return Err(Mistake::new(cause, "leave it out, or write a decimal point"));
            }
            let number: f64 = digits.replace(',', ".").parse().map_err(|_| not_one())?;
            let unit = unit.split_whitespace().collect::<String>().to_lowercase();
            let named =
                |&&(_, names): &&(f64, &str)| names.split(' ').any(|name| name == unit.trim_end_matches('.'));
            let size = match self.units.iter().find(named) {
                Some(&(size, _)) if size < last_size => size,
                None if digits == text && number == 0.0 => 1.0,
                None if digits == text => return Err(wrong("has no unit")),
                _ => return Err(not_one()),
            };
            (rest, sum, last_size) = (after, sum + number * size, size);
            if rest.is_empty() {
                break;
            }
        }
        let (most, most_in_words) = self.most;
        if sum > most {
            return Err(wrong(&format!("is more than {most_in_words}")));
        }
        // Rounded, so that 1.1 km and 1100 m are the same number.
        Ok((sum * 1e9).round() / 1e9)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_quantity_in_any_spelling_is_one_number() {
        for text in ["1100 m", "1100m", " 1.1 KM ", "1,1 kilometres", "1 km 100 m", "+1100.0\u{a0}Meters"] {
            assert_eq!(metres(text), Ok(1100.0), "{text}");
        }
        assert_eq!(metres_per_second("100 Knots"), metres_per_second("185.2 km/h"));
        assert_eq!(share("70 per cent"), Ok(0.7));
        assert_eq!(seconds("0"), Ok(0.0));
        assert_eq!(hertz("41.55MHz"), Ok(41_550_000.0));
    }

    #[test]
    fn impossible_and_ambiguous_quantities_say_why() {
        for (text, cause) in [
            ("300", "has no unit"),
            ("-5 m", "is negative"),
            ("NaN m", "is not a distance"),
            ("inf m", "is not a distance"),
            ("1e999 m", "is not a distance"),
            ("5 kt", "is not a distance"),
            ("1 000 m", "is not a distance"),
            ("5 m 5 m", "is not a distance"),
            ("", "is not a distance"),
            ("1,500 m", "thousands or decimals"),
            ("2000 km", "more than 1000 km"),
        ] {
            assert!(metres(text).is_err_and(|mistake| mistake.cause.contains(cause)), "{text}");
        }
    }
}
