//! Times as tables write them.

use crate::table::faults::fault;
use sonodict_core::{Result, Span};

/// The value of `83.25`, `83,25`, `1:23.25` or `00:01:23,250`.
pub(super) fn parse(cell: &str) -> Option<f64> {
    let text = cell.replacen(',', ".", 1);
    let mut parts = text.rsplit(':');
    let mut seconds = parts.next()?.parse::<f64>().ok().filter(|seconds| seconds.is_finite())?;
    let mut unit = 60.0;
    for part in parts {
        if !(0.0..unit).contains(&seconds) || unit > 3600.0 {
            return None;
        }
        seconds += unit * f64::from(part.parse::<u32>().ok()?);
        unit *= 60.0;
    }
    Some(seconds)
}

pub(super) fn is_time(cell: &str) -> bool {
    parse(cell).is_some()
}

/// Reads the times of one file.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// A comma may then set off thousands, so it is no decimal mark.
    has_points: bool,
}

impl Clock {
    /// For the file that has these cells of times.
    pub(super) fn of<'a>(mut cells: impl Iterator<Item = &'a str>) -> Self {
        Self { has_points: cells.any(|cell| cell.contains('.')) }
    }

    /// The time in `cell`, which is the event's `role`, such as its onset.
    pub(super) fn read(self, cell: &str, role: &str, line: usize) -> Result<f64> {
        match parse(cell).filter(|_| !(self.has_points && cell.contains(','))) {
            // Adding zero turns Praat's -0 into 0.
            Some(time) if time >= 0.0 => Ok(time + 0.0),
            Some(_) => {
                Err(fault(line, format!("the {role} {cell} is negative"), "count from the recording's start"))
            }
            None if cell.is_empty() => {
                let remedy = "fill it in; a recording without events has neither times nor a label";
                Err(fault(line, format!("the event has no {role}"), remedy))
            }
            None => Err(fault(
                line,
                format!("the {role} `{cell:.60}` is not a time"),
                "write it like 83.25 or 1:23.25",
            )),
        }
    }

    pub(super) fn read_span(self, onset: &str, offset: &str, line: usize) -> Result<Span> {
        span(self.read(onset, "onset", line)?, self.read(offset, "offset", line)?, line)
    }
}

/// Requires that the event ends, and not before it starts.
pub(super) fn span(onset: f64, offset: f64, line: usize) -> Result<Span> {
    if (onset..f64::INFINITY).contains(&offset) {
        return Ok(Span::new(onset, offset));
    }
    let when =
        if offset < onset { format!("before it starts at {onset} s") } else { "which is never".into() };
    Err(fault(line, format!("the event ends at {offset} s, {when}"), "correct its times"))
}

/// The frequencies in two cells whose unit is so many `hz`, if they are numbers in order.
pub(super) fn band(cells: [&str; 2], hz: f64) -> Option<(f64, f64)> {
    let [low, high] = cells.map(|cell| cell.trim().replacen(',', ".", 1).parse::<f64>().ok());
    Some((hz * low?, hz * high?)).filter(|&(low, high)| (0.0..high).contains(&low) && high.is_finite())
}
