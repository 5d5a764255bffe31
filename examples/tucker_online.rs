//! Learns Tucker-2 dictionaries from a stream of generated clips, in memory that does not grow with it.
//!
//! ```text
//! cargo run --release --example tucker_online -- 10000
//! ```

use sonodict::factorize::Tucker2;
use sonodict::synthetic::Bursts;
use sonodict::{Context, Fit};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let clips: usize = std::env::args().nth(1).map_or(Ok(1000), |clips| clips.parse())?;
    let stream = Bursts::default().clips_per_class(clips.div_ceil(Bursts::CLASSES.len())).source(0)?;
    let fitted = Tucker2::default().online(Some(true)).epochs(2).fit(&stream, &Context::default())?;
    println!("objective by pass: {:.4?}", fitted.trace.objective);
    Ok(())
}
