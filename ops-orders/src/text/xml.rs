//! From text to well-formed XML, within limits.

use std::sync::Arc;

use quick_xml::events::Event;
use roxmltree::{Document, Error};

use super::{Mistake, Problem, Source};

const MOST_DEPTH: usize = 32;
const MOST_ATTRIBUTES: usize = 32;
const MOST_ELEMENTS: usize = 500_000;

/// Also gives the offset in the file at which the document starts.
pub fn parse(source: &Arc<Source>) -> Result<(Document<'_>, usize), Problem> {
    // XML allows no blank line before its declaration, but people leave one.
    let text = source.text.trim_start();
    let start = source.text.len() - text.len();
    let problem = |(at, mistake)| source.spot(start + at..start + at + 1).problem(mistake);
    check_limits(text).map_err(problem)?;
    let blank_lines = source.text[..start].matches('\n').count();
    Ok((Document::parse(text).map_err(|error| problem(explain(text, blank_lines, &error)))?, start))
}

/// The local names of the first few elements, which say what kind of file it is.
pub fn opening(text: &str) -> Vec<String> {
    let mut stream = quick_xml::Reader::from_str(text.trim_start());
    let events = std::iter::from_fn(|| stream.read_event().ok().filter(|event| *event != Event::Eof));
    let names = events.filter_map(|event| match event {
        Event::Start(element) | Event::Empty(element) => Some(element.local_name().as_ref().to_owned()),
        _ => None,
    });
    names.take(40).collect()
}

/// Building the tree recurses and compares attributes in pairs, so the limits are checked on a stream first.
fn check_limits(text: &str) -> Result<(), (usize, Mistake)> {
    let mut stream = quick_xml::Reader::from_str(text);
    let (mut depth, mut elements) = (0_usize, 0);
    loop {
        let at = stream.buffer_position() as usize;
        let refuse = |cause: String, cure| Err((at, Mistake::new(cause, cure)));
        let element = match stream.read_event() {
            Ok(Event::Start(element)) => {
                depth += 1;
                element
            }
            Ok(Event::Empty(element)) => element,
            Ok(Event::End(_)) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            Ok(Event::DocType(_)) => return refuse("a DTD is not allowed".into(), "remove the DOCTYPE"),
            // The tree's parser stops at the same fault, and words it better.
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => continue,
        };
        elements += 1;
        if depth > MOST_DEPTH {
            return refuse(
                format!("elements nest deeper than the limit of {MOST_DEPTH}"),
                "close those above",
            );
        } else if elements > MOST_ELEMENTS {
            return refuse(
                format!("there are more elements than the limit of {MOST_ELEMENTS}"),
                "split the file",
            );
        } else if element.attributes().with_checks(false).nth(MOST_ATTRIBUTES).is_some() {
            return refuse(
                format!("there are more attributes than the limit of {MOST_ATTRIBUTES}"),
                "check the quotes",
            );
        }
    }
}

/// `blank_lines` stand in the file before `text`.
fn explain(text: &str, blank_lines: usize, error: &Error) -> (usize, Mistake) {
    let position = error.pos();
    let cure = match error {
        Error::NoRootNode => "start the file with <scenario> or <opord>".into(),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            "the file ends too soon: close every element".into()
        }
        Error::UnexpectedCloseTag(open, ..) => {
            let above = text.lines().take(position.row as usize).enumerate();
            let opened = above.filter(|(_, line)| line.contains(&format!("<{open}"))).last();
            let line = opened.map_or(position.row as usize, |(at, _)| at + 1) + blank_lines;
            format!("close <{open}> first, with </{open}> or by ending it in />; it opens on line {line}")
        }
        Error::MalformedEntityReference(_) | Error::UnknownEntityReference(..) => "write & as &amp;".into(),
        Error::DuplicatedAttribute(..) => "remove one of the two".into(),
        _ => "check the tags here, and that each value stands in straight quotes; write < as &lt;".to_owned(),
    };
    let at = if matches!(error, Error::UnclosedRootNode | Error::UnexpectedEndOfStream) {
        text.trim_end().char_indices().next_back().map_or(0, |(at, _)| at)
    } else {
        let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        line + text[line..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
    };
    let cause = error.to_string().replace(&format!(" at {position}"), "");
    (at, Mistake::new(format!("broken XML: {cause}"), cure))
}
