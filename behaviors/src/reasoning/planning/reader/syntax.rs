//! Parenthesised text, and the shapes of list that recur in it.

use std::ops::Range;

/// Deeper nesting than any real file has would only exhaust the stack.
const MAX_NESTING: usize = 100;

/// What is wrong with a domain or problem, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct SyntaxError {
    pub message: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// In bytes.
    pub span: Range<usize>,
}

pub(super) type Read<T> = Result<T, SyntaxError>;

/// A word, or a list in parentheses.
pub(super) struct Form<'a> {
    source: &'a str,
    span: Range<usize>,
    items: Option<Vec<Form<'a>>>,
}

impl<'a> Form<'a> {
    /// The sections of a file that holds `(define (KIND name) SECTION...)`.
    pub fn definition(source: &'a str, kind: &str) -> Read<Vec<Form<'a>>> {
        let expected = format!("expected (define ({kind} NAME) ...)");
        let mut forms = Form::all(source)?.into_iter();
        let define = forms.next().ok_or_else(|| Form { source, span: 0..0, items: None }.error(&expected))?;
        let title = match define.items.as_deref() {
            Some([_, title, ..]) if define.starts_with("define") => title,
            _ => return Err(define.error(expected)),
        };
        if !title.starts_with(kind) {
            return Err(title.error(format!("{expected}; the domain is given first, then the problem")));
        }
        if let Some(extra) = forms.next() {
            return Err(
                extra.error("this comes after the end of the definition; is there a \")\" too many above?")
            );
        }
        Ok(define.items.into_iter().flatten().skip(2).collect())
    }

    fn all(source: &'a str) -> Read<Vec<Form<'a>>> {
        let word = |span| Form { source, span, items: None };
        let is_blank = |c: char| c.is_whitespace() || c == '\u{feff}';
        let mut open: Vec<(usize, Vec<Form>)> = Vec::new();
        let mut items = Vec::new();
        let mut at = 0;
        while let Some(first) = source[at..].chars().next() {
            let start = at;
            at += first.len_utf8();
            let until =
                move |end: &dyn Fn(char) -> bool| source[at..].find(end).map_or(source.len(), |n| at + n);
            match first {
                ';' => at = until(&|c| c == '\n' || c == '\r'),
                '(' if open.len() == MAX_NESTING => {
                    return Err(word(start..at).error(format!("lists are nested over {MAX_NESTING} deep")));
                }
                '(' => open.push((start, std::mem::take(&mut items))),
                ')' => {
                    let (start, outer) =
                        open.pop().ok_or_else(|| word(start..at).error("this \")\" closes nothing"))?;
                    let inner = std::mem::replace(&mut items, outer);
                    items.push(Form { source, span: start..at, items: Some(inner) });
                }
                _ if is_blank(first) => {}
                _ => {
                    at = until(&|c| is_blank(c) || matches!(c, '(' | ')' | ';' | '?'));
                    items.push(word(start..at));
                }
            }
        }
        let Some(&(innermost, _)) = open.last() else { return Ok(items) };
        // A section that lacks a ")" swallows those after it, and borrows the definition's own.
        let swallows = |form: &&Form| form.items.iter().flatten().any(Form::holds_section);
        let start = items.iter().find(swallows).map_or(innermost, |form| form.span.start);
        Err(word(start..start + 1).error("this \"(\" is never closed"))
    }

    fn holds_section(&self) -> bool {
        let items = self.items.as_deref().unwrap_or_default();
        items.first().is_some_and(|head| head.text().starts_with(':'))
            || items.iter().any(Form::holds_section)
    }

    pub fn error(&self, message: impl ToString) -> SyntaxError {
        let before = &self.source[..self.span.start];
        SyntaxError {
            message: message.to_string(),
            line: before.matches('\n').count() + 1,
            column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
            span: self.span.clone(),
        }
    }

    /// Places a complaint here.
    pub fn check<T>(&self, result: Result<T, impl ToString>) -> Read<T> {
        result.map_err(|message| self.error(message))
    }

    pub fn text(&self) -> &'a str {
        &self.source[self.span.clone()]
    }

    pub fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    pub fn is_list(&self) -> bool {
        self.items.is_some()
    }

    pub fn starts_with(&self, word: &str) -> bool {
        self.items.iter().flatten().next().is_some_and(|head| head.is(word))
    }

    pub fn word(&self) -> Read<&'a str> {
        if self.is_list() { Err(self.error("expected a name, not a list")) } else { Ok(self.text()) }
    }

    pub fn list(&self) -> Read<&[Form<'a>]> {
        self.items.as_deref().ok_or_else(|| self.error(format!("expected \"(\" before \"{}\"", self.text())))
    }

    /// A list's first word, and the rest of it.
    pub fn call(&self) -> Read<(&Form<'a>, &[Form<'a>])> {
        let (head, rest) =
            self.list()?.split_first().ok_or_else(|| self.error("expected a name in this list"))?;
        head.word()?;
        Ok((head, rest))
    }

    /// The members of `()`, `(and A B)` or a lone `A`.
    pub fn members(&self) -> Read<&[Form<'a>]> {
        Ok(match self.list()? {
            [] => &[],
            [and, members @ ..] if and.is("and") => members,
            _ => std::slice::from_ref(self),
        })
    }

    pub fn unsupported(&self, feature: &str) -> SyntaxError {
        self.error(format!("{feature} are not supported"))
    }
}

/// The names in `a b - t c`, each with its type if it has one.
pub(super) fn typed_list<'f, 'a>(forms: &'f [Form<'a>]) -> Read<Vec<(&'f Form<'a>, Option<Form<'a>>)>> {
    let mut names = Vec::new();
    let mut typed = 0;
    let mut forms = forms.iter();
    while let Some(form) = forms.next() {
        let span = match form.word()?.strip_prefix('-') {
            None => {
                names.push((form, None));
                continue;
            }
            Some("") => {
                let kind = forms.next().ok_or_else(|| form.error("expected a type after \"-\""))?;
                if kind.starts_with("either") {
                    return Err(kind.unsupported("\"either\" types"));
                }
                kind.word()?;
                kind.span.clone()
            }
            Some(_) => form.span.start + 1..form.span.end,
        };
        for (_, kind) in &mut names[typed..] {
            *kind = Some(Form { source: form.source, span: span.clone(), items: None });
        }
        typed = names.len();
    }
    Ok(names)
}

/// The values in `:key value :key value`, by the position in `keys` of any spelling of their key.
pub(super) fn fields<'f, 'a, const N: usize>(
    forms: &'f [Form<'a>],
    keys: [&[&str]; N],
) -> Read<[Option<&'f Form<'a>>; N]> {
    let mut values = [None; N];
    for pair in forms.chunks(2) {
        let key = &pair[0];
        let Some(position) = keys.iter().position(|spellings| spellings.iter().any(|word| key.is(word)))
        else {
            return Err(key.error(format!("expected one of {}", keys.concat().join(", "))));
        };
        let value = pair.get(1).ok_or_else(|| key.error(format!("{} has no value", key.text())))?;
        if values[position].replace(value).is_some() {
            return Err(key.error(format!("{} is given twice", key.text())));
        }
    }
    Ok(values)
}
