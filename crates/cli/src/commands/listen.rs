use super::detect::{Settings, timeline};
use crate::options::Common;
use crate::progress;
use sonodict::{Context, Error, Event, Model, Result};
use std::io::{BufRead, ErrorKind, Write};
use std::path::PathBuf;

const INPUT: &str = "standard input";

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// The sample rate in Hz [default: that of the training clips, if they had one]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The number of interleaved channels
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    channels: u8,
    /// How a sample is stored
    #[arg(long, value_enum, default_value_t = Format::S16le)]
    format: Format,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// 16-bit integers, little-endian
    S16le,
    /// 32-bit floats, little-endian
    F32le,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let model = common.model(&self.model)?;
        let (channels, width) =
            (usize::from(self.channels), if let Format::S16le = self.format { 2 } else { 4 });
        let heard = match model.reading().channel.or(model.channel().filter(|_| channels > 1)) {
            Some(channel) if channel >= channels => {
                return Err(Error::setting(
                    "channel",
                    format!("the input has no channel {channel}"),
                    "give `--channels`",
                ));
            }
            chosen => chosen.map_or(0..channels, |channel| channel..channel + 1),
        };
        let sample = |frame: &[u8]| {
            let value = |channel: usize| match (self.format, &frame[channel * width..]) {
                (Format::F32le, &[a, b, c, d, ..]) => f32::from_le_bytes([a, b, c, d]),
                (_, bytes) => f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32768.0,
            };
            heard.clone().map(value).sum::<f32>() / heard.len() as f32
        };

        let mut predictor =
            model.predictor(self.rate_hz(&model)?)?.detecting(&self.settings.detection(), ctx)?;
        let (mut input, mut bytes, mut is_first) = (std::io::stdin().lock(), Vec::new(), true);
        loop {
            let count = input.fill_buf().inspect(|more| bytes.extend_from_slice(more)).map(<[u8]>::len);
            match count.map_err(|cause| Error::io(INPUT, cause))? {
                0 => break,
                count => input.consume(count),
            }
            if std::mem::take(&mut is_first)
                && [b"RIFF", b"RF64", b"fLaC", b"OggS"].iter().any(|mark| bytes.starts_with(*mark))
            {
                let remedy =
                    "send bare samples, as `arecord -t raw` and `ffmpeg -f s16le` do, or use `detect`";
                return Err(Error::file(INPUT, "it starts with the header of an audio file", remedy));
            }
            let samples = Vec::from_iter(bytes.chunks_exact(channels * width).map(sample));
            bytes.drain(..samples.len() * channels * width);
            predictor.push(&samples).map_err(|error| error.in_file(INPUT))?;
            if !print(&predictor.events()?)? {
                return Ok(());
            }
        }
        if !bytes.is_empty() {
            ctx.warn(format!("{INPUT}: it ends within a sample; check `--format` and `--channels`"));
        }
        print(&predictor.finish_events().map_err(|error| error.in_file(INPUT))?).map(drop)
    }

    fn rate_hz(&self, model: &Model) -> Result<u32> {
        match (self.rate, model.training_rates_hz()) {
            (Some(rate_hz), _) => Ok(rate_hz),
            (None, &[rate_hz]) => {
                progress::note(&format!(
                    "note: listening at {rate_hz} Hz, as in training; `--rate` gives another"
                ));
                Ok(rate_hz)
            }
            _ => Err(Error::setting("rate", "the model has no single training rate", "give `--rate`")),
        }
    }
}

/// Gives whether anyone still reads, since the input may never end.
fn print(events: &[Event]) -> Result<bool> {
    match std::io::stdout().write_all(timeline(events).as_bytes()) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).map_err(|cause| Error::io("standard output", cause)),
    }
}
