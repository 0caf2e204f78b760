//! A table of rays, as a program writes it or as a spreadsheet saves it.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};
use sortie_ops_orders::{Mistake, quantity};
use sortie_terrain::{LatLon, PlaceError};

const COLUMNS: [&str; 6] = ["lat1", "lon1", "agl1", "lat2", "lon2", "agl2"];
const SEPARATORS: [u8; 4] = *b",;\t|";
const MOST_LINES_ABOVE_HEADER: usize = 100;
const HIGHEST_M: f64 = 1e6;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A mistake, and where its row starts in the text.
pub type Flaw = (usize, Mistake);

pub struct Table<'a> {
    text: &'a str,
    separator: u8,
    /// The header, as it is printed.
    pub names: Vec<String>,
    /// Where each of [`COLUMNS`] is.
    columns: [usize; 6],
    /// Where the rows start.
    body: usize,
}

pub struct Row<'a> {
    pub start: usize,
    /// Each end's place, and its height above the ground.
    pub ends: [(LatLon, f64); 2],
    /// As it is printed: with commas between fields, and decimal points.
    pub text: Cow<'a, str>,
}

impl<'a> Table<'a> {
    pub fn find(text: &'a str) -> Result<Self, Mistake> {
        let mut body = 0;
        for line in text.split_inclusive(LINE_ENDS).take(2 * MOST_LINES_ABOVE_HEADER) {
            body += line.len();
            for separator in SEPARATORS {
                let header = reader(line, separator).into_records().find_map(Result::ok).unwrap_or_default();
                let keys: Vec<_> = header
                    .iter()
                    .map(|name| name.replace([' ', '\u{a0}', '_', '-'], "").to_lowercase())
                    .collect();
                if !COLUMNS.iter().all(|name| keys.iter().any(|key| key == name)) {
                    continue;
                }
                if let Some(name) =
                    COLUMNS.iter().find(|name| keys.iter().filter(|key| key == name).count() > 1)
                {
                    return Err(Mistake::new(
                        format!("two columns are named {name}"),
                        "rename or remove one",
                    ));
                }
                let columns = COLUMNS.map(|name| keys.iter().position(|key| key == name).unwrap_or_default());
                let named = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
                let name = |at| if columns.contains(&at) { keys[at].clone() } else { as_text(&header[at]) };
                return Ok(Self { text, separator, names: (0..named).map(name).collect(), columns, body });
            }
        }
        Err(Mistake::new("no header was found", format!("put {} above the rows", COLUMNS.join(","))))
    }

    /// Runs of whole rows, of about `bytes` each, as ranges of the text.
    pub fn parts(&self, bytes: usize) -> impl Iterator<Item = [usize; 2]> {
        let text = self.text.as_bytes();
        let mut start = self.body;
        std::iter::from_fn(move || {
            let mut end = text.len().min(start + bytes);
            // A line's end between quotation marks is part of a field.
            let mut quotes = memchr::memchr_iter(b'"', &text[start..end]).count();
            while end < text.len() && !(text[end - 1] == b'\n' && quotes.is_multiple_of(2)) {
                quotes += usize::from(text[end] == b'"');
                end += 1;
            }
            (start < end).then(|| [std::mem::replace(&mut start, end), end])
        })
    }

    pub fn rows(&self, [mut start, end]: [usize; 2]) -> Result<Vec<Row<'a>>, Flaw> {
        let mut rows = Vec::with_capacity((end - start) / 40);
        if self.separator == b',' && self.names == COLUMNS {
            while let Some((row, next)) = self.plain_row(start, end) {
                rows.push(row);
                start = next;
            }
        }
        if start == end {
            return Ok(rows);
        }
        let (mut records, mut record) = (reader(&self.text[start..end], self.separator), StringRecord::new());
        loop {
            let at = start + records.position().byte() as usize;
            match records.read_record(&mut record) {
                Ok(false) => return Ok(rows),
                Ok(true) if record.iter().all(|field| field.trim().is_empty()) => {}
                Ok(true) => rows.push(self.row(at, &record).map_err(|mistake| (at, mistake))?),
                Err(error) => return Err((at, Mistake::new(error, "save the table as CSV"))),
            }
        }
    }

    /// Six bare numbers, which are read several times faster than CSV is; and where the next row starts.
    fn plain_row(&self, start: usize, end: usize) -> Option<(Row<'a>, usize)> {
        let (text, mut at, mut figures) = (&self.text.as_bytes()[..end], start, [0.0; 6]);
        for (column, figure) in figures.iter_mut().enumerate() {
            let length;
            (*figure, length) = fast_float2::parse_partial(&text[at..]).ok()?;
            at += length + 1;
            if !matches!((column, text.get(at - 1)?), (..5, b',') | (5, b'\n' | b'\r')) {
                return None;
            }
        }
        let row = Row { start, ends: ends(figures).ok()?, text: Cow::Borrowed(&self.text[start..at - 1]) };
        Some((row, at + usize::from(text.get(at) == Some(&b'\n'))))
    }

    fn row(&self, start: usize, record: &StringRecord) -> Result<Row<'a>, Mistake> {
        if record.iter().skip(self.names.len()).any(|field| !field.trim().is_empty()) {
            let cure = "name every column, and put quotation marks around a field with the separator in it";
            return Err(Mistake::new("this row has more fields than the header", cure));
        }
        let field = |at| record.get(at).unwrap_or_default().trim();
        // The coordinates have no thousands, so they show which mark is the decimal one.
        let mark = [',', '.']
            .into_iter()
            .find(|&mark| [0, 1, 3, 4].iter().any(|&at| field(self.columns[at]).contains(mark)));
        let (mut figures, mut text) =
            ([0.0; 6], String::with_capacity(record.as_slice().len() + self.names.len()));
        for at in 0..self.names.len() {
            match self.columns.iter().position(|&column| column == at) {
                Some(column) => {
                    let plain;
                    (figures[column], plain) = number(COLUMNS[column], field(at), mark)?;
                    text += &plain;
                }
                None => text += &as_text(field(at)),
            }
            text.push(',');
        }
        text.pop();
        Ok(Row { start, ends: ends(figures)?, text: text.into() })
    }

    /// The number of the line on which the row at `start` is.
    pub fn line(&self, start: usize) -> usize {
        let before = &self.text[..self.text.len() - self.text[start..].trim_start_matches(LINE_ENDS).len()];
        1 + before.matches(LINE_ENDS).count() - before.matches("\r\n").count()
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The value of a field, and its plain spelling.
fn number<'f>(
    name: &str,
    field: &'f str,
    decimal_mark: Option<char>,
) -> Result<(f64, Cow<'f, str>), Mistake> {
    let is_height = name.starts_with("agl");
    let mut plain = Cow::Borrowed(field);
    if is_height
        && let Some(at) = field.find([',', '.']).filter(|at| (1..=3).contains(at) && !field.starts_with('0'))
        && field[at + 1..].bytes().take_while(u8::is_ascii_digit).count() == 3
    {
        let mark = char::from(field.as_bytes()[at]);
        if decimal_mark.is_none() && mark == ',' {
            return Err(Mistake::new(
                format!("the comma in {name} \"{field}\" may mark decimals or thousands"),
                "write it without one",
            ));
        } else if decimal_mark.is_some_and(|decimal| decimal != mark) {
            plain = field.replacen(mark, "", 1).into();
        }
    }
    if plain.bytes().any(|byte| byte == b',' || !byte.is_ascii()) {
        plain =
            plain.replace(',', ".").replace(['−', '–'], "-").replace(['°', '\u{a0}', '\u{202f}'], "").into();
    }
    if let Ok(value) = fast_float2::parse(plain.as_bytes()) {
        return Ok((value, plain));
    }
    let cure = if is_height { "give metres above the ground" } else { "give decimal degrees" };
    let with_unit = quantity::metres(&plain).ok().filter(|_| is_height);
    with_unit
        .map(|metres| (metres, metres.to_string().into()))
        .ok_or_else(|| Mistake::new(format!("{name} is \"{field}\", not a number"), cure))
}

#[inline]
fn ends([lat1, lon1, agl1, lat2, lon2, agl2]: [f64; 6]) -> Result<[(LatLon, f64); 2], Mistake> {
    let end = |lat_deg: f64, lon_deg: f64, agl_m: f64| {
        let cause = if !(-90.0..=90.0).contains(&lat_deg) {
            PlaceError::Latitude(lat_deg).to_string()
        } else if !(-180.0..=180.0).contains(&lon_deg) {
            PlaceError::Longitude(lon_deg).to_string()
        } else if !(0.0..=HIGHEST_M).contains(&agl_m) {
            format!("the height {agl_m} is not from 0 to {HIGHEST_M} m above the ground")
        } else {
            return Ok((LatLon::new(lat_deg, lon_deg), agl_m));
        };
        Err(Mistake::new(cause, "correct this row"))
    };
    Ok([end(lat1, lon1, agl1)?, end(lat2, lon2, agl2)?])
}

/// A field of the user's own, such that no terminal or spreadsheet acts on it.
fn as_text(field: &str) -> String {
    let field = super::ground::printable(field.trim());
    let is_formula =
        field.starts_with(['=', '+', '-', '@']) && field.replace(',', ".").parse::<f64>().is_err();
    let field = if is_formula { format!("'{field}") } else { field };
    if field.contains([',', ';', '"']) { format!("\"{}\"", field.replace('"', "\"\"")) } else { field }
}
