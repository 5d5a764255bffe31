#![no_main]

use sonodict_io::{AnnotationOptions, Annotations};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = AnnotationOptions::default();
    let Ok(Some(data)) = Annotations::open(sonodict_fuzz::file_with(bytes), &options) else { return };
    for event in data.recordings().iter().flat_map(|recording| &recording.events) {
        assert!((0.0..=event.span.offset_seconds).contains(&event.span.onset_seconds) && event.span.offset_seconds.is_finite());
        assert!(!event.label.is_empty() && data.classes().contains(&event.label));
    }
});
