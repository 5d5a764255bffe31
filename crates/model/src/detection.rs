//! Finding the events in a whole recording.

use crate::detector::DetectorStream;
use crate::event::{Detection, Event};
use crate::{input::Input, model::Model, timeline::Timeline};
use sonodict_core::{Clips, Context, Error, Result};

impl Model {
    /// The events in `input`, by onset. Those of a clip model do not overlap. Those of a
    /// [detector](Self::is_detector) may, and of the settings it takes only the threshold.
    pub fn detect(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        if self.is_detector() {
            return self.detect_events(input, settings, ctx);
        }
        let mut timeline = Timeline::new(self, settings, false, ctx)?;
        let watch = &|stretch: &Clips| _ = self.check_bandwidth(stretch, input, ctx);
        self.for_each_block(input, ctx, &mut |block| timeline.push(self, block, false, watch))?;
        timeline.push(self, &[], true, watch).map_err(|error| input.blame(error))?;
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
        let (mut stream, mut highest_band) = (DetectorStream::new(&self.scales, &self.spec), None);
        self.reader.for_each_block(input, ctx, &mut |block| {
            let has_sound = |&band: &usize| block.row(band).iter().any(|&magnitude| magnitude > 0.0);
            highest_band = highest_band.max((0..block.nrows()).rfind(has_sound));
            stream.push(&self.scales, &self.spec, &self.classes, block.as_slice(), false)?;
            ctx.check_cancelled()
        })?;
        stream.push(&self.scales, &self.spec, &self.classes, &[], true)?;
        if let (Some(band), Some(bands_hz)) = (highest_band, &self.spec.axes.frequencies_hz)
            && let [highest_hz, _, .., top_hz] = bands_hz[band..]
        {
            let problem = format!(
                "it has no sound above {highest_hz:.0} Hz, and the detector listens up to {top_hz:.0} Hz"
            );
            let remedy = format!(
                "events may be missed or mistaken, so train or search with an fmax of {highest_hz:.0}"
            );
            ctx.warn(input.blame(Error::data(problem, remedy)).to_string());
        }
        Ok(stream.take(threshold))
    }
}
