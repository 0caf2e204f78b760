//! Places as people type them.

use std::str::FromStr;

use super::LatLon;

/// Why some text is not a place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlaceError {
    #[error("a place is written as 35.79,-120.75 or 35°47'24\"N 120°45'00\"W or 10SGE0334062992")]
    Unrecognised,
    #[error("the latitude {0} is not between -90 and 90; latitude comes first")]
    Latitude(f64),
    #[error("the longitude {0} is not between -180 and 180")]
    Longitude(f64),
    #[error("minutes and seconds are under 60, and only the last part of an angle has a fraction")]
    Sexagesimal,
    #[error("an angle has a sign or a hemisphere, not both")]
    SignAndHemisphere,
    #[error("an MGRS zone or square alone is not a place; add the easting and northing")]
    BareZone,
    #[error("not a valid MGRS reference: {0}")]
    Mgrs(String),
}

/// Reads `lat,lon` in degrees, degrees-minutes-seconds, or MGRS.
impl FromStr for LatLon {
    type Err = PlaceError;

    fn from_str(text: &str) -> Result<Self, PlaceError> {
        mgrs(text).unwrap_or_else(|| angles(text))
    }
}

/// `None` when the text does not have the shape of a grid reference: a zone, letters, then digits.
fn mgrs(text: &str) -> Option<Result<LatLon, PlaceError>> {
    let packed = text.split_whitespace().collect::<String>().to_ascii_uppercase();
    let after_zone = packed.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = after_zone.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let (zone, letters) = (packed.len() - after_zone.len(), after_zone.len() - digits.len());
    if zone > 2 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    match (letters, digits.len()) {
        (1 | 3, 0) if zone > 0 => Some(Err(PlaceError::BareZone)),
        (3, 17..) => Some(Err(PlaceError::Mgrs("it has more than 16 digits".into()))),
        (3, 1..) if zone > 0 || packed.starts_with(['A', 'B', 'Y', 'Z']) => Some(
            geoconvert::Mgrs::parse_str(&packed)
                .map(|reference| reference.to_latlon())
                .map(|place| LatLon::new(place.latitude(), place.longitude()))
                .map_err(|error| PlaceError::Mgrs(error.to_string())),
        ),
        _ => None,
    }
}

fn angles(text: &str) -> Result<LatLon, PlaceError> {
    let text = text.trim().trim_matches(['(', ')']).replace(['−', '–'], "-").to_ascii_uppercase();
    let (first, second) = halves(&text).ok_or(PlaceError::Unrecognised)?;
    let (lat, lon) = if first.contains(['E', 'W']) { (second, first) } else { (first, second) };
    let place = LatLon::new(angle(lat, ['N', 'S'], 2)?, angle(lon, ['E', 'W'], 3)?);
    if place.lat_deg.abs() > 90.0 {
        Err(PlaceError::Latitude(place.lat_deg))
    } else if place.lon_deg.abs() > 180.0 {
        Err(PlaceError::Longitude(place.lon_deg))
    } else {
        Ok(place)
    }
}

/// Splits at the comma, or else by the hemisphere letters, or else at the only space.
fn halves(text: &str) -> Option<(&str, &str)> {
    const HEMISPHERES: [char; 4] = ['N', 'S', 'E', 'W'];
    text.split_once([',', '/']).or_else(|| match text.find(HEMISPHERES) {
        Some(0) => Some(text.split_at(text.rfind(HEMISPHERES)?)),
        Some(letter) => Some(text.split_at(letter + 1)),
        None => text.split_once(char::is_whitespace).filter(|_| text.split_whitespace().count() == 2),
    })
}

fn angle(text: &str, [positive, negative]: [char; 2], degree_digits: usize) -> Result<f64, PlaceError> {
    const MARKS: &str = "°º˚D:-'′’\"″”";
    let text = text.trim();
    let lettered = text.strip_prefix([positive, negative]).or(text.strip_suffix([positive, negative]));
    let signed = lettered.unwrap_or(text).trim();
    if lettered.is_some() && signed.starts_with('-') {
        return Err(PlaceError::SignAndHemisphere);
    }
    let unsigned = signed.strip_prefix(['-', '+']).unwrap_or(signed);
    let mut parts: Vec<_> =
        unsigned.split(|c: char| c.is_whitespace() || MARKS.contains(c)).filter(|s| !s.is_empty()).collect();
    if !(1..=3).contains(&parts.len()) || parts.concat().contains(|c: char| !c.is_ascii_digit() && c != '.') {
        return Err(PlaceError::Unrecognised);
    }
    // The packed forms of charts and signals: 3547N, 354724N.
    if let ([packed], Some(_)) = (parts.as_slice(), lettered) {
        let (packed, n) = (*packed, degree_digits);
        match packed.find('.').unwrap_or(packed.len()).saturating_sub(n) {
            2 => parts = vec![&packed[..n], &packed[n..]],
            4 => parts = vec![&packed[..n], &packed[n..n + 2], &packed[n + 2..]],
            _ => {}
        }
    }
    let mut degrees = 0.0;
    for (index, (part, per_degree)) in parts.iter().zip([1.0, 60.0, 3600.0]).enumerate() {
        let value: f64 = part.parse().map_err(|_| PlaceError::Unrecognised)?;
        if (index > 0 && value >= 60.0) || (index + 1 < parts.len() && part.contains('.')) {
            return Err(PlaceError::Sexagesimal);
        }
        degrees += value / per_degree;
    }
    Ok(if signed.starts_with('-') || text.contains(negative) { -degrees } else { degrees })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_place() {
        for text in [
            "35.79,-120.75",
            " (35.79, −120.75) ",
            "35.79 -120.75",
            "35.79N 120.75W",
            "120.75°W, 35.79°N",
            "35°47'24\"N 120°45'00\"W",
            "35°47′24″ n, 120°45′ w",
            "N35 47.4 W120 45",
            "35:47:24,-120:45:00",
            "35-47-24N 120-45-00W",
            "354724N1204500W",
            "10SGE0334062992",
            "10s ge 03340 62992",
        ] {
            let place: LatLon = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
            assert!(place.distance_m(LatLon::new(35.79, -120.75)) < 1.0, "{text}: {place}");
        }
    }

    #[test]
    fn a_refusal_names_the_cause() {
        let error = |text: &str| text.parse::<LatLon>().unwrap_err();
        assert_eq!(error("-120.75,35.79"), PlaceError::Latitude(-120.75));
        assert_eq!(error("35,200"), PlaceError::Longitude(200.0));
        assert_eq!(error("35 61 00N 120W"), PlaceError::Sexagesimal);
        assert_eq!(error("-35S 120W"), PlaceError::SignAndHemisphere);
        assert_eq!(error("10S"), PlaceError::BareZone);
        assert_eq!(error("10SGE"), PlaceError::BareZone);
        for text in ["10SGE123", "99SGE1234", "10SIO1234", "0SGE11", "10SGE123456789012345678901234567890"] {
            assert!(matches!(error(text), PlaceError::Mgrs(_)), "{text}");
        }
        for text in ["", "BRAVO", "NaN,inf", "35,79,-120,75", "35.79", "35N 120N", "é,ü"] {
            assert_eq!(error(text), PlaceError::Unrecognised, "{text}");
        }
    }
}
