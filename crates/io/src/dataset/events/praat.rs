//! Praat's TextGrids. The long layout is the short one with words between the values, so one reader
//! takes the values and passes over the rest.

use super::sheet::{Row, Rows, fault};
use crate::dataset::Listing;
use sonodict_core::{Error, Result};

const REMEDY: &str = "save it again from Praat as a text file";

pub(super) fn is_text_grid(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|first| first.contains("\"ooTextFile"))
}

/// The intervals that have a text, and all points, of the `wanted` tier or of every tier.
pub(super) fn rows(text: &str, wanted: Option<&str>) -> Result<Rows> {
    let mut values = Values { rest: text, line: 1 };
    let (_file_type, class) = (values.text()?, values.text()?);
    if class != "TextGrid" {
        return Err(Error::data(format!("it is Praat's `{class}`, not a TextGrid"), "give the TextGrid"));
    }
    let (_start, _end) = (values.number()?, values.number()?);
    let tiers = if values.rest.contains("<exists>") { values.count()? } else { 0 };
    let (mut found, mut names, mut used) = (Rows::default(), Vec::new(), Vec::new());
    for _ in 0..tiers {
        let has_intervals = match values.text()?.as_str() {
            "IntervalTier" => true,
            "TextTier" => false,
            other => return Err(fault(values.line, format!("`{other}` is no kind of tier"), REMEDY)),
        };
        let (name, _start, _end) = (values.text()?, values.number()?, values.number()?);
        let before = found.rows.len();
        for _ in 0..values.count()? {
            let (onset, line) = (values.number()?, values.line);
            let offset = if has_intervals { values.number()? } else { onset };
            let label = values.text()?.split_whitespace().collect::<Vec<_>>().join(" ");
            if wanted.is_none_or(|wanted| wanted == name) && !(has_intervals && label.is_empty()) {
                let listing = Listing { label, line, ..Listing::default() };
                found.rows.push(Row {
                    listing,
                    onset: onset.into(),
                    offset: offset.into(),
                    ..Row::default()
                });
            }
        }
        used.extend((found.rows.len() > before).then(|| name.clone()));
        names.push(name);
    }
    if values.next().is_some() {
        return Err(fault(values.line, "there is more than the sizes above it state", REMEDY));
    }
    if let Some(wanted) = wanted.filter(|wanted| !names.iter().any(|name| name == wanted)) {
        let problem = format!("it has no tier `{wanted}` (found: {})", names.join(", "));
        return Err(Error::data(problem, "name one of those"));
    }
    if wanted.is_none() && used.len() > 1 {
        found
            .warnings
            .push(format!("the tiers {} are all read; name a tier to read it alone", used.join(", ")));
    }
    Ok(found)
}

enum Value<'a> {
    Number(&'a str),
    Text(String),
}

struct Values<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Values<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, ends: fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    fn next(&mut self) -> Option<Value<'a>> {
        loop {
            self.take_until(|letter| !letter.is_whitespace() && letter != '=');
            match self.rest.chars().next()? {
                '"' => return self.quoted().map(Value::Text),
                '0'..='9' | '-' | '+' | '.' => {
                    return Some(Value::Number(self.take_until(char::is_whitespace)));
                }
                '!' => self.take_until(|letter| letter == '\n' || letter == '\r'),
                '[' => self.take_until(|letter| letter == ']'),
                _ => self.take_until(|letter| letter.is_whitespace() || letter == '='),
            };
        }
    }

    /// A quotation mark within a text is doubled.
    fn quoted(&mut self) -> Option<String> {
        let mut pieces = Vec::new();
        while self.rest.starts_with('"') {
            let length = self.rest[1..].find('"')?;
            pieces.push(&self.take(length + 2)[1..=length]);
        }
        Some(pieces.join("\""))
    }

    fn unexpected(&self, found: Option<Value>, expected: &str) -> Error {
        let problem = match found {
            Some(Value::Number(number)) => format!("{number} stands where {expected} is expected"),
            Some(Value::Text(text)) => format!("`{text:.40}` stands where {expected} is expected"),
            None => format!("the file is cut off where {expected} is expected"),
        };
        fault(self.line, problem, REMEDY)
    }

    fn text(&mut self) -> Result<String> {
        match self.next() {
            Some(Value::Text(text)) => Ok(text),
            other => Err(self.unexpected(other, "a text")),
        }
    }

    fn number(&mut self) -> Result<&'a str> {
        match self.next() {
            Some(Value::Number(number)) => Ok(number),
            other => Err(self.unexpected(other, "a number")),
        }
    }

    fn count(&mut self) -> Result<usize> {
        let number = self.number()?;
        number.parse().map_err(|_| self.unexpected(Some(Value::Number(number)), "a count"))
    }
}
