//! What is wrong with some input: the place, the cause and the cure.

use std::fmt::{self, Display};

use miette::{
    Diagnostic, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::Spot;

/// A longer line is not shown, and a longer cause or cure loses its middle.
const MOST_SHOWN: usize = 600;
/// Reading stops once it has found this many problems.
const MOST_PROBLEMS: usize = 50;

/// A cause and its cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {cure}")]
pub struct Mistake {
    pub cause: String,
    pub cure: String,
}

impl Mistake {
    pub fn new(cause: impl Display, cure: impl Display) -> Self {
        Self { cause: printable(&cause.to_string()), cure: printable(&cure.to_string()) }
    }
}

/// Both quote the user's text, which may be of any length and may hold a terminal's control codes.
fn printable(text: &str) -> String {
    let mut letters: Vec<char> = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    if letters.len() > MOST_SHOWN {
        letters.splice(MOST_SHOWN / 2..letters.len() - MOST_SHOWN / 2, ['…']);
    }
    letters.into_iter().collect()
}

/// A mistake, and where it was made.
#[derive(Clone, Debug)]
pub struct Problem {
    /// `None` when it concerns a whole file, which the cause then names.
    pub spot: Option<Spot>,
    pub mistake: Mistake,
}

impl Problem {
    pub fn new(spot: Option<Spot>, mistake: Mistake) -> Self {
        Self { spot, mistake }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.spot {
            Some(spot) => write!(f, "{spot}: {}", self.mistake.cause),
            None => f.write_str(&self.mistake.cause),
        }
    }
}

impl std::error::Error for Problem {}

impl Diagnostic for Problem {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.mistake.cure))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.spot.as_ref().map(|spot| spot as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let Spot { source, range } = self.spot.as_ref()?;
        let (before, after) = source.text.split_at_checked(range.start)?;
        let (before, after) = (before.rsplit('\n').next()?, after.split('\n').next()?);
        let fit =
            |part: &str| part.len() < MOST_SHOWN && !part.contains(|c: char| c.is_control() && c != '\t');
        let marked = after.get(..range.len()).unwrap_or(after);
        let label = LabeledSpan::underline((range.start, marked.len()));
        (fit(before) && fit(after) && !after.is_empty()).then(|| Box::new([label].into_iter()) as _)
    }
}

/// Only whole lines are shown.
impl SourceCode for Spot {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let text = &self.source.text;
        let (before, after) = text.split_at_checked(span.offset()).ok_or(MietteError::OutOfBounds)?;
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = start..before.len() + after.find('\n').unwrap_or(after.len());
        let (name, data) = (self.source.name.clone(), text[line.clone()].as_bytes());
        let column = before[start..].chars().count();
        Ok(Box::new(MietteSpanContents::new_named(name, data, line.into(), self.line() - 1, column, 1)))
    }
}

/// One problem or more, in the order of their files and lines.
#[derive(Clone, Debug)]
pub struct Problems {
    first: Box<Problem>,
    others: Vec<Problem>,
}

impl Problems {
    /// All of the values, or else all of the problems.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T, Problems>>) -> Result<Vec<T>, Problems> {
        let (mut values, mut log) = (Vec::new(), Log::default());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(problems) => log.0.extend(problems.iter().cloned()),
            }
        }
        log.finish().map(|()| values)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        [&*self.first].into_iter().chain(&self.others)
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self { first: Box::new(problem), others: Vec::new() }
    }
}

/// The first problem. As a [`Diagnostic`], all of them are shown.
impl Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.first.fmt(f)
    }
}

impl std::error::Error for Problems {}

impl Diagnostic for Problems {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.first.help()
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.first.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.first.labels()
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.others.iter().map(|problem| problem as _)))
    }
}

/// Gathers problems, so that a reader can go on and report them all at once.
#[derive(Default)]
pub(crate) struct Log(Vec<Problem>);

impl Log {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Takes back the problems after the first `count`.
    pub fn take_from(&mut self, count: usize) -> Vec<Problem> {
        self.0.split_off(count)
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_PROBLEMS
    }

    pub fn add(&mut self, spot: &Spot, cause: impl Display, cure: impl Display) {
        self.add_with(spot, || Mistake::new(cause, cure));
    }

    /// For a mistake that is costly to word, as a suggestion among many names is.
    pub fn add_with(&mut self, spot: &Spot, mistake: impl FnOnce() -> Mistake) {
        if !self.is_full() {
            self.0.push(spot.problem(mistake()));
        }
    }

    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| (!self.is_full()).then(|| self.0.push(problem))).ok()
    }

    pub fn finish(mut self) -> Result<(), Problems> {
        let more = Mistake::new("there may be more problems", "mend these first");
        let is_full = self.is_full();
        self.0.retain(|problem| problem.mistake != more);
        let place =
            |problem: &Problem| problem.spot.as_ref().map(|at| (at.source.name.clone(), at.range.start));
        self.0.sort_by_cached_key(place);
        self.0.dedup_by(|a, b| a.mistake == b.mistake && place(a) == place(b));
        if is_full {
            self.0.push(Problem::new(None, more));
        }
        let mut problems = self.0.into_iter();
        problems
            .next()
            .map_or(Ok(()), |first| Err(Problems { first: Box::new(first), others: problems.collect() }))
    }
}
