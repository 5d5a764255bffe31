#![no_main]

use sonodict_io::npy;

libfuzzer_sys::fuzz_target!(init: sonodict_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    if let Ok(matrix) = npy::read::<f32>(sonodict_fuzz::file_with(bytes)) {
        assert!(matrix.len() <= bytes.len() && matrix.iter().all(|value| value.is_finite()));
    }
});
