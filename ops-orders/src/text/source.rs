//! The text of a file, and places in it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;
use serde::{Deserialize, Serialize};

use super::{Mistake, Problem};

const MOST_MEGABYTES: usize = 16;

/// Every line of `text` ends in `\n`, however it was saved.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    /// A file that cannot be read is reported at `named_at`, where another file names it.
    pub fn open(path: &Path, named_at: Option<&Spot>) -> Result<Arc<Self>, Problem> {
        let bytes = Self::read(path, named_at)?;
        Self::decode(path.display().to_string(), &bytes, declared_encoding(&bytes))
    }

    /// For a language that cannot declare an encoding, and whose comments may be in any.
    /// Control codes, which a terminal would obey, become spaces.
    pub fn open_plain(path: &Path) -> Result<Arc<Self>, Problem> {
        let is_code = |c: char| c.is_control() && !"\r\n\t".contains(c);
        let text = UTF_8.decode(&Self::read(path, None)?).0.replace(is_code, " ");
        Self::from_text(&path.display().to_string(), &text)
    }

    fn read(path: &Path, named_at: Option<&Spot>) -> Result<Vec<u8>, Problem> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        let limit = (MOST_MEGABYTES << 20) as u64;
        if let Err(error) = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
            let cure = match named_at {
                Some(_) => "check the path, which starts from this file's folder",
                None => "check the path",
            };
            let mistake = Mistake::new(format!("cannot read {name}: {error}"), cure);
            return Err(Problem::new(named_at.cloned(), mistake));
        }
        check_size(&name, &bytes).map(|()| bytes)
    }

    pub fn from_text(name: &str, text: &str) -> Result<Arc<Self>, Problem> {
        Self::decode(name.to_owned(), text.as_bytes(), UTF_8)
    }

    /// A byte-order mark overrules `encoding`.
    fn decode(name: String, bytes: &[u8], encoding: &'static Encoding) -> Result<Arc<Self>, Problem> {
        check_size(&name, bytes)?;
        if bytes.starts_with(b"PK\x03\x04") {
            let cure = "unpack it; for a KMZ, save it as KML instead";
            return Err(Problem::new(None, Mistake::new(format!("{name} is a zip archive"), cure)));
        }
        let (text, encoding, damaged) = encoding.decode(bytes);
        let source = Arc::new(Self { name, text: text.replace("\r\n", "\n").replace('\r', "\n") });
        match source.text.find(char::REPLACEMENT_CHARACTER).filter(|_| damaged) {
            Some(at) => Err(source.spot(at..at).problem(Mistake::new(
                format!("this is not {} text", encoding.name()),
                "save the file as UTF-8, or name its encoding in its XML declaration",
            ))),
            None => Ok(source),
        }
    }

    pub fn spot(self: &Arc<Self>, range: Range<usize>) -> Spot {
        Spot { source: Arc::clone(self), range }
    }
}

fn check_size(name: &str, bytes: &[u8]) -> Result<(), Problem> {
    if bytes.len() <= MOST_MEGABYTES << 20 {
        return Ok(());
    }
    let cause = format!("{name} is larger than the limit of {MOST_MEGABYTES} MB");
    Err(Problem::new(None, Mistake::new(cause, "check that it is the right file, or split it")))
}

/// What the opening of an XML file says of its encoding.
fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let label = match bytes {
        [b'<', 0, ..] => return UTF_16LE,
        [0, b'<', ..] => return UTF_16BE,
        _ => match quick_xml::Reader::from_reader(bytes.trim_ascii_start()).read_event() {
            Ok(Event::Decl(declaration)) => declaration.encoding().and_then(Result::ok).map(String::from),
            _ => None,
        },
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it claims.
    label.and_then(|label| Encoding::for_label(label.as_bytes())).map_or(UTF_8, Encoding::output_encoding)
}

/// A stretch of a file. It is displayed as `file:line`, and saved as the file's name alone.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Spot {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

impl Spot {
    pub fn problem(&self, mistake: Mistake) -> Problem {
        Problem::new(Some(self.clone()), mistake)
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text.get(..self.range.start).map_or(0, |before| before.matches('\n').count())
    }
}

impl From<String> for Spot {
    fn from(name: String) -> Self {
        Arc::new(Source { name, text: String::new() }).spot(0..0)
    }
}

impl From<Spot> for String {
    fn from(spot: Spot) -> Self {
        spot.source.name.clone()
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Spot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
