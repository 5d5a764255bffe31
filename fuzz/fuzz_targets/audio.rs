#![no_main]

use sonodict_audio::AudioReader;

libfuzzer_sys::fuzz_target!(init: sonodict_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let file = sonodict_fuzz::file_with(bytes);
    let Ok(mut reader) = AudioReader::open(&file, None) else { return };
    // A few bytes can code hours of silence, which would only waste the fuzzer's time.
    for _ in 0..16 {
        let Ok(Some(block)) = reader.next_block() else { return };
        assert!(!block.is_empty() && block.iter().all(|sample| sample.is_finite()));
    }
});
