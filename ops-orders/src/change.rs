//! Values that are changed from outside the files, each named by a path such as `A CO.crew.fatigue`.
//!
//! Whatever holds values is a [`Holder`]: an element of a scenario or an order, or a table of the catalogue.
//! A path is any of the words that lead to one holder, in their order, and then the value's name.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::native::Value;
use crate::text::spelling::{same_word, suggest};
use crate::text::{Log, Mistake, Problem, Problems, Source, Spot};

const MOST_LISTED: usize = 8;

/// One value, and what it becomes.
///
/// ```
/// use sortie_ops_orders::{Change, Ownership, Reading};
///
/// let changes = [Change::new("--set", "visibility=2 km")?, Change::new("--set", "Hellfire.range_m=6000")?];
/// let reading = Reading::files_changed(["../scenarios/contact.xml"], &Ownership::All, &changes)?;
/// assert_eq!(reading.scenario.environment.visibility_m, 2000.0);
/// # Ok::<(), sortie_ops_orders::Problems>(())
/// ```
#[derive(Clone)]
pub struct Change {
    path: String,
    spot: Spot,
    /// The path began with `*.`, so it means every value that it fits.
    is_for_all: bool,
    pub(crate) value: Value,
}

impl Change {
    /// `text` is `PATH=VALUE`. Its problems are reported under the name `origin`.
    pub fn new(origin: &str, text: &str) -> Result<Self, Problem> {
        let source = Source::from_text(origin, text)?;
        let text = &source.text;
        let parts =
            text.split_once('=').filter(|(path, value)| ![path, value].iter().any(|it| it.trim().is_empty()));
        let Some((path, value)) = parts else {
            let mistake = Mistake::new("this is not PATH=VALUE", "write it like environment.visibility=2km");
            return Err(source.spot(0..text.len()).problem(mistake));
        };
        let for_all = path.trim().strip_prefix("*.");
        Ok(Self {
            path: for_all.unwrap_or(path).trim().into(),
            spot: source.spot(0..path.len()),
            is_for_all: for_all.is_some(),
            value: Value { text: value.trim().into(), spot: source.spot(path.len() + 1..text.len()) },
        })
    }
}

pub(crate) struct Holder {
    /// The words of whatever is around it, the outermost first, and then its own.
    pub words: Vec<String>,
    /// Where its own begin.
    pub own_from: usize,
    /// A path that fits no other holder.
    pub path: String,
    pub values: Vec<Cow<'static, str>>,
}

impl Holder {
    /// What is left of `path` after the words that lead here, and whether the last of those is its own.
    fn follow<'p>(&self, mut path: &'p str) -> (&'p str, bool) {
        let mut is_named = false;
        for (at, word) in self.words.iter().enumerate() {
            // A name can have dots of its own.
            let dot = path.match_indices('.').nth(word.matches('.').count());
            if let Some((dot, _)) = dot.filter(|&(dot, _)| same_word(&path[..dot], word)) {
                (path, is_named) = (&path[dot + 1..], at >= self.own_from);
            }
        }
        (path, is_named)
    }
}

/// A holder's place in its list, the name of one of its values, and the change to that.
pub(crate) type Claim<'a> = (usize, Cow<'static, str>, &'a Change);

/// The changes to one reading, whose holders turn up in several lots.
#[derive(Default)]
pub(crate) struct Changes<'a> {
    all: &'a [Change],
    placed: BTreeSet<usize>,
    seen: Vec<Holder>,
}

impl<'a> Changes<'a> {
    pub fn new(all: &'a [Change]) -> Self {
        Self { all, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The changes that these holders are to take.
    pub fn claim(&mut self, holders: Vec<Holder>, log: &mut Log) -> Vec<Claim<'a>> {
        let mut claims = Vec::<Claim>::new();
        let mut claimed = BTreeSet::new();
        for (number, change) in self.all.iter().enumerate() {
            let fit = |(at, holder): (usize, &Holder)| {
                let (rest, is_named) = holder.follow(&change.path);
                Some((at, holder.values.iter().find(|value| same_word(value, rest))?.clone(), is_named))
            };
            let mut fits: Vec<_> = holders.iter().enumerate().filter_map(fit).collect();
            // `BN-1.from` is the order's own, although a task in it has a `from` too.
            if fits.iter().any(|&(.., is_named)| is_named) {
                fits.retain(|&(.., is_named)| is_named);
            }
            if fits.is_empty() || !(self.placed.insert(number) || change.is_for_all) {
                continue;
            }
            if fits.len() > 1 && !change.is_for_all {
                let paths = fits.iter().map(|(at, value, _)| format!("{}.{value}", holders[*at].path));
                let paths = Vec::from_iter(paths.take(MOST_LISTED)).join(", ");
                let cure = format!("write one of {paths}; or *.{} for all of them", change.path);
                log.add(&change.spot, format!("\"{}\" fits {} values", change.path, fits.len()), cure);
                continue;
            }
            for (at, value, _) in fits {
                if !claimed.insert((at, value.clone())) {
                    let cause = format!("{}.{value} is changed twice", holders[at].path);
                    log.add(&change.spot, cause, "remove one of the two");
                }
                claims.push((at, value, change));
            }
        }
        self.seen.extend(holders);
        claims
    }

    /// Reports each change that no holder has claimed.
    pub fn finish(self) -> Result<(), Problems> {
        let mut log = Log::default();
        for (_, change) in self.all.iter().enumerate().filter(|(number, _)| !self.placed.contains(number)) {
            log.add_with(&change.spot, || self.mistake_in(&change.path));
        }
        log.finish()
    }

    /// The fault is taken to be in the first word that no holder could follow.
    fn mistake_in(&self, path: &str) -> Mistake {
        let rests = self.seen.iter().map(|holder| holder.follow(path).0);
        let rest = rests.min_by_key(|rest| rest.len()).unwrap_or(path);
        let nearest = self.seen.iter().filter(|holder| holder.follow(path).0 == rest);
        let (word, what, choices): (_, _, Vec<&str>) = match rest.split_once('.') {
            Some((word, _)) => {
                (word, "part", nearest.flat_map(|it| &it.words[it.own_from..]).map(|it| &**it).collect())
            }
            None => (rest, "value", nearest.flat_map(|it| &it.values).map(|it| &**it).collect()),
        };
        let cause = match path[..path.len() - rest.len()].strip_suffix('.') {
            Some(found) => format!("{found} has no {what} \"{word}\""),
            None => format!("the scenario and the catalogue have no {what} \"{word}\""),
        };
        let mut listed = BTreeSet::new();
        let choices = choices.into_iter().filter(|word| !word.contains('#') && listed.insert(*word));
        Mistake::new(cause, suggest(word, choices))
    }
}
