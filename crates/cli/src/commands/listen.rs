use super::detect::{Settings, timeline};
use crate::options::Common;
use crate::{output, progress};
use signal_hook::consts::{SIGINT, SIGTERM};
use sonodict::{Context, Error, Model, Result, io::Mixer};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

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

impl Format {
    fn bytes(self) -> usize {
        match self {
            Self::S16le => 2,
            Self::F32le => 4,
        }
    }

    /// The sample that `bytes` start with.
    fn sample(self, bytes: &[u8]) -> f32 {
        match self {
            Self::S16le => f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32768.0,
            Self::F32le => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let model = self.settings.apply(common.model(&self.model)?)?;
        let (channels, width) = (usize::from(self.channels), self.format.bytes());
        let channel = model.reading().channel.or(model.channel().filter(|_| channels > 1));
        if let Some(channel) = channel.filter(|&channel| channel >= channels) {
            let problem = format!("the input has no channel {channel}");
            return Err(Error::setting("channel", problem, "give `--channels`"));
        }
        let mut predictor =
            model.predictor(self.rate_hz(&model)?)?.detecting(&self.settings.detection(), ctx)?;
        let (mut mixer, mut bytes) = (Mixer::new(channel), Vec::new());
        let (failed, blame) = (|cause| Error::io(INPUT, cause), |error: Error| error.in_file(INPUT));
        let stopped = stop_on_signals().map_err(failed)?;
        for (number, piece) in input_until(&stopped).enumerate() {
            bytes.extend(piece.map_err(failed)?);
            if number == 0 && [b"RIFF", b"RF64", b"fLaC", b"OggS"].iter().any(|mark| bytes.starts_with(*mark))
            {
                let remedy =
                    "send bare samples, as `arecord -t raw` and `ffmpeg -f s16le` do, or use `detect`";
                return Err(Error::file(INPUT, "it starts with the header of an audio file", remedy));
            }
            let frames = bytes.chunks_exact(channels * width);
            if frames.len() == 0 {
                continue;
            }
            let plane = |channel| {
                Vec::from_iter(frames.clone().map(|frame| self.format.sample(&frame[channel * width..])))
            };
            let mut planes = Vec::from_iter((0..channels).map(plane));
            bytes = frames.remainder().to_vec();
            predictor.push(mixer.mix(&mut planes).map_err(blame)?).map_err(blame)?;
            // The input may never end, so this command does not outlive its reader.
            if !output::offer(timeline(&predictor.events()?))? {
                return Ok(());
            }
        }
        if let Some(warning) = mixer.warning() {
            ctx.warn(format!("{INPUT}: {warning}"));
        }
        if !bytes.is_empty() && !stopped.load(Ordering::Relaxed) {
            ctx.warn(format!("{INPUT}: it ends within a sample; check `--format` and `--channels`"));
        }
        output::print(timeline(&predictor.finish_events().map_err(blame)?))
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

/// A flag that Ctrl-C or a request to terminate sets. A second one ends the process at once.
fn stop_on_signals() -> io::Result<Arc<AtomicBool>> {
    let stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, stopped.clone())?;
        signal_hook::flag::register(signal, stopped.clone())?;
    }
    Ok(stopped)
}

/// The pieces of standard input, up to its end or to the last that had come when `stopped` was set. A thread of
/// its own reads them, since a signal does not end a read.
fn input_until(stopped: &AtomicBool) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    const QUEUED: usize = 16;
    let (sender, receiver) = mpsc::sync_channel(QUEUED);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        let pieces = std::iter::from_fn(|| match io::stdin().read(&mut buffer) {
            Ok(0) => None,
            read => Some(read.map(|count| buffer[..count].to_vec())),
        });
        pieces.map(|piece| sender.send(piece)).all(|sent| sent.is_ok())
    });
    // The queue, the piece that waits to join it, and the pipe's content.
    let mut left = QUEUED + 2;
    std::iter::from_fn(move || {
        loop {
            let is_stopped = stopped.load(Ordering::Relaxed);
            left = left.checked_sub(usize::from(is_stopped))?;
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) if !is_stopped => {}
                piece => return piece.ok(),
            }
        }
    })
}
