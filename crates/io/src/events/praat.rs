//! Praat's TextGrids. The long layout is the short one with words between the values, so one reader
//! takes the values and passes over the rest. The chronological layout lists the same entries by time.

use super::sheet::{Mark, Sheet};
use super::time::Clock;
use crate::table::faults::fault;
use sonodict_core::{Error, Result};

const REMEDY: &str = "save it again from Praat as a text file";
const CHRONOLOGICAL: &str = "Praat chronological TextGrid text file";

struct Tier {
    name: String,
    has_intervals: bool,
    marks: Vec<Result<Mark>>,
}

pub(super) fn is_text_grid(text: &str) -> bool {
    text.trim_start()
        .lines()
        .next()
        .is_some_and(|first| first.contains("\"ooTextFile") || first.contains(CHRONOLOGICAL))
}

/// The intervals that have a text, and all points, of the `wanted` tier or of every tier.
pub(super) fn sheet(text: &str, wanted: Option<&str>) -> Result<Sheet> {
    let mut values = Values { rest: text, line: 1 };
    let mut tiers =
        if values.text()? == CHRONOLOGICAL { by_time(&mut values)? } else { by_tier(&mut values)? };
    let names = |tiers: &[Tier]| Vec::from_iter(tiers.iter().map(|tier| tier.name.as_str())).join(", ");
    if let Some(wanted) = wanted.filter(|wanted| !tiers.iter().any(|tier| tier.name == *wanted)) {
        return Err(Error::data(
            format!("it has no tier `{wanted}` (found: {})", names(&tiers)),
            "name one of those",
        ));
    }
    tiers.retain(|tier| !tier.marks.is_empty() && wanted.is_none_or(|wanted| wanted == tier.name));
    let mut sheet = Sheet { is_transcript: true, ..Sheet::default() };
    if wanted.is_none() && tiers.len() > 1 {
        sheet
            .warnings
            .push(format!("the tiers {} are all read; name a tier to read it alone", names(&tiers)));
    }
    tiers.into_iter().flat_map(|tier| tier.marks).for_each(|mark| sheet.push(mark));
    Ok(sheet)
}

fn by_tier(values: &mut Values) -> Result<Vec<Tier>> {
    let class = values.text()?;
    if class != "TextGrid" {
        return Err(Error::data(format!("it is Praat's `{class}`, not a TextGrid"), "give the TextGrid"));
    }
    let (_start, _end) = (values.number()?, values.number()?);
    let mut tiers = Vec::new();
    for _ in 0..if values.rest.contains("<exists>") { values.count()? } else { 0 } {
        let mut tier = Tier::read(values)?;
        (0..values.count()?).try_for_each(|_| tier.read_entry(values))?;
        tiers.push(tier);
    }
    match values.next() {
        Some(_) => Err(fault(values.line, "there is more than the sizes above it state", REMEDY)),
        None => Ok(tiers),
    }
}

/// Each entry starts with the number of its tier.
fn by_time(values: &mut Values) -> Result<Vec<Tier>> {
    let (_start, _end) = (values.number()?, values.number()?);
    let mut tiers = (0..values.count()?).map(|_| Tier::read(values)).collect::<Result<Vec<_>>>()?;
    while let Some(value) = values.next() {
        let number = if let Value::Number(number) = value { number.parse::<usize>().ok() } else { None };
        match number.and_then(|number| tiers.get_mut(number.checked_sub(1)?)) {
            Some(tier) => tier.read_entry(values)?,
            None => return Err(values.unexpected(Some(value), "the number of a tier")),
        }
    }
    Ok(tiers)
}

impl Tier {
    fn read(values: &mut Values) -> Result<Self> {
        let has_intervals = match values.text()?.as_str() {
            "IntervalTier" => true,
            "TextTier" => false,
            other => return Err(fault(values.line, format!("`{other}` is no kind of tier"), REMEDY)),
        };
        let (name, _start, _end) = (values.text()?, values.number()?, values.number()?);
        Ok(Self { name, has_intervals, marks: Vec::new() })
    }

    fn read_entry(&mut self, values: &mut Values) -> Result<()> {
        let (onset, line) = (values.number()?, values.line);
        let offset = if self.has_intervals { values.number()? } else { onset };
        let label = values.text()?.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(self.has_intervals && label.is_empty()) {
            let span = Clock::of([onset, offset].into_iter()).read_span(onset, offset, line);
            self.marks.push(Mark::event(span, label, line));
        }
        Ok(())
    }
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
