//! Counts of events by site, hour and class.

use super::recording::Recording;
use sonodict_io::{ClockTime, csv_cell};
use sonodict_model::Event;
use std::collections::BTreeMap;

/// What was recorded at one site within one hour of the clock.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hour {
    /// How much of it the recordings cover, together.
    pub recorded_seconds: f64,
    /// The events of each class that start in it.
    pub events: Vec<usize>,
}

/// Counts events by site, hour and class. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Activity {
    classes: Vec<String>,
    hours: BTreeMap<(String, Option<ClockTime>), Hour>,
}

impl Activity {
    /// No recordings yet. Only events of these `classes` are counted.
    pub fn new(classes: &[String]) -> Self {
        Self { classes: classes.into(), hours: BTreeMap::new() }
    }

    /// Adds a `recording` and all its `events`. One without events counts too: it gives the zeros.
    pub fn add(&mut self, recording: &Recording, events: &[Event]) {
        let (site, start) = (&recording.origin.site, recording.origin.start);
        let past = start.map_or(0.0, ClockTime::seconds_into_hour);
        let length = if start.is_some() { 3600.0 } else { f64::MAX };
        let mut hours =
            Vec::from_iter((0..((past + recording.seconds) / length).ceil().max(1.0) as usize).map(|hour| {
                let (from, to) = (hour as f64 * length, (hour + 1) as f64 * length);
                Hour {
                    recorded_seconds: to.min(past + recording.seconds) - from.max(past),
                    events: vec![0; self.classes.len()],
                }
            }));
        for event in events {
            let hour = (((past + event.onset_seconds) / length) as usize).min(hours.len() - 1);
            self.classes
                .iter()
                .position(|own| *own == event.label)
                .into_iter()
                .for_each(|class| hours[hour].events[class] += 1);
        }
        for (later, own) in hours.into_iter().enumerate() {
            let when = start.map(|start| start.whole_hour().after(3600.0 * later as f64));
            let all = self.hours.entry((site.clone(), when)).or_default();
            all.recorded_seconds += own.recorded_seconds;
            all.events.resize(own.events.len(), 0);
            all.events.iter_mut().zip(own.events).for_each(|(all, own)| *all += own);
        }
    }

    /// The labels, in the order of an hour's counts.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each site and hour that was recorded, in order. A site's recordings of no known time share one without a start.
    pub fn hours(&self) -> impl Iterator<Item = (&str, Option<ClockTime>, &Hour)> + Clone {
        self.hours.iter().map(|((site, start), hour)| (site.as_str(), *start, hour))
    }

    /// The table `site,hour,label,events,recorded_seconds`.
    pub fn csv(&self) -> String {
        let mut text = String::from("site,hour,label,events,recorded_seconds\n");
        for (site, start, Hour { recorded_seconds, events }) in self.hours() {
            let (site, start) = (csv_cell(site), start.map(|start| start.to_string()).unwrap_or_default());
            for (label, count) in self.classes.iter().zip(events) {
                text += &format!("{site},{start},{},{count},{recorded_seconds:.3}\n", csv_cell(label));
            }
        }
        text
    }
}
