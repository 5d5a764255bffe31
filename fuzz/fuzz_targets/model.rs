#![no_main]

use sonodict_io::model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(state) = model::from_bytes(bytes) {
        let saved = model::to_bytes(&state).expect("a loaded state saves");
        assert_eq!(model::from_bytes(&saved).expect("a saved state loads"), state);
    }
});
