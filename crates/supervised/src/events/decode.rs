//! From one class's scores to its events, a frame at a time.

use super::excerpt::FrameEvent;
use std::collections::VecDeque;

/// An event is a run of smoothed activity over a threshold. A peak of the onset score within it starts a
/// new one, so events of one class may touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub(super) struct Rule {
    /// Activity is averaged over this many frames on each side.
    pub smoothing: usize,
    pub threshold: f32,
    pub onset_threshold: f32,
    /// Pauses up to this long are bridged.
    pub longest_gap: f64,
    /// Shorter events are dropped.
    pub shortest: f64,
}

#[cfg(feature = "serde")]
impl Rule {
    pub fn is_valid(&self) -> bool {
        let shares = [self.threshold, self.onset_threshold].iter().all(|share| (0.01..=1.0).contains(share));
        shares && self.smoothing <= 1024 && self.longest_gap >= 0.0 && self.shortest >= 0.0
    }
}

/// An event that may yet go on.
#[derive(Clone, Copy)]
struct Open {
    onset: f64,
    /// Where its activity fell, if it has not risen since.
    offset: Option<f64>,
    activity: f64,
    frames: f64,
}

#[derive(Clone)]
pub(super) struct Decoder {
    class: usize,
    rule: Rule,
    /// The latest scores, which are centred on `time`, and the sum of their activities.
    window: VecDeque<[f32; 2]>,
    sum: f64,
    time: f64,
    previous: f64,
    open: Option<Open>,
    /// The mass of the onset peak that is passing, and its moment about time 0.
    peak: (f64, f64),
}

impl Decoder {
    pub fn new(class: usize, rule: Rule) -> Self {
        let (window, time) = (vec![[0.0; 2]; 2 * rule.smoothing + 1].into(), -1.0 - rule.smoothing as f64);
        Self { class, rule, window, sum: 0.0, time, previous: 0.0, open: None, peak: (0.0, 0.0) }
    }

    /// Takes the next frame's activity and onset score, and adds to `found` the events that are now complete.
    pub fn push(&mut self, scores: [f32; 2], found: &mut Vec<FrameEvent>) {
        self.sum += f64::from(scores[0]) - f64::from(self.window.pop_front().unwrap_or_default()[0]);
        self.window.push_back(scores);
        self.time += 1.0;
        let (activity, threshold) = (self.sum / self.window.len() as f64, f64::from(self.rule.threshold));
        let previous = std::mem::replace(&mut self.previous, activity);
        let crossing = || self.time - (activity - threshold) / (activity - previous);
        match (&mut self.open, activity > threshold) {
            (Some(open), true) => {
                *open = Open {
                    offset: None,
                    activity: open.activity + activity,
                    frames: open.frames + 1.0,
                    ..*open
                }
            }
            (None, true) => self.open = Some(Open { onset: crossing(), offset: None, activity, frames: 1.0 }),
            (Some(open), false) => {
                let offset = *open.offset.get_or_insert_with(crossing);
                if self.time - offset > self.rule.longest_gap {
                    self.close(offset, found);
                }
            }
            (None, false) => {}
        }

        let excess = f64::from(self.window[self.rule.smoothing][1] - self.rule.onset_threshold);
        if excess > 0.0 {
            self.peak = (self.peak.0 + excess, self.peak.1 + excess * self.time);
        } else if self.peak.0 > 0.0 {
            let (mass, moment) = std::mem::take(&mut self.peak);
            let onset = moment / mass;
            if self.open.is_some_and(|open| open.offset.is_none() && onset - open.onset >= self.rule.shortest)
            {
                self.close(onset, found);
                self.open = Some(Open { onset, offset: None, activity, frames: 1.0 });
            }
        }
    }

    /// Ends the input, as silence would.
    pub fn finish(&mut self, found: &mut Vec<FrameEvent>) {
        (0..self.window.len()).for_each(|_| self.push([0.0; 2], found));
        if let Some(open) = self.open {
            self.close(open.offset.unwrap_or(self.time), found);
        }
    }

    fn close(&mut self, offset: f64, found: &mut Vec<FrameEvent>) {
        if let Some(open) = self.open.take().filter(|open| offset - open.onset >= self.rule.shortest) {
            let confidence = (open.activity / open.frames).min(1.0) as f32;
            found.push(FrameEvent { class: self.class, frames: open.onset.max(0.0)..offset, confidence });
        }
    }
}
