//! Finding the events in a whole recording.

use crate::detector::DetectorStream;
use crate::event::{Detection, Event};
use crate::{input::Input, model::Model, timeline::Timeline};
use sonodict_core::{Context, Error, Result};

impl Model {
    /// The events in `input`, by onset. Those of a clip model do not overlap. Those of a
    /// [detector](Self::is_detector) may, and of the settings it takes only the threshold.
    pub fn detect(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        if self.is_detector() {
            return self.detect_events(input, settings, ctx);
        }
        let mut timeline = Timeline::new(self, settings, false, ctx)?;
        let mut monitor = self.monitor();
        self.for_each_block(input, ctx, &mut |block| {
            monitor.push(&self.spec, block);
            timeline.push(self, block, false)
        })?;
        timeline.push(self, &[], true).map_err(|error| input.blame(error))?;
        self.warn_of(monitor, input, ctx);
        let events = timeline.take(self, true);
        if events.is_empty() && timeline.has_novel_steps {
            let unknown = Error::data(
                "its sound is unlike the training clips, so none of it is labelled",
                "train a class for its background, or raise `most-novelty`",
            );
            ctx.warn(input.blame(unknown).to_string());
        }
        Ok(events)
    }

    fn detect_events(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        let threshold = DetectorStream::threshold(settings, ctx)?;
        if input.is_array()? {
            return Err(
                input.blame(Error::data("it is an array, and a detector takes audio", "give the recording"))
            );
        }
        let (mut stream, mut monitor) = (DetectorStream::new(&self.scales, &self.spec), self.monitor());
        self.reader.for_each_block(input, ctx, &mut |block| {
            monitor.push(&self.spec, block.as_slice());
            stream.push(&self.scales, &self.spec, &self.classes, block.as_slice(), false)?;
            ctx.check_cancelled()
        })?;
        stream.push(&self.scales, &self.spec, &self.classes, &[], true)?;
        self.warn_of(monitor, input, ctx);
        Ok(stream.take(threshold))
    }
}
