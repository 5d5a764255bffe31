use super::*;
use crate::fixtures::{Scratch, assert_refused, damaged, seeded};
use proptest::prelude::*;
use safetensors::{SafeTensors, tensor::TensorView};
use sonodict_core::format::{BLANK_CHECKSUM, checksum, find};
use sonodict_core::{DMatrix, limits};

fn state() -> State {
    let dictionary = DMatrix::from_fn(3, 2, |row, column| (row as f32 + 0.1) / (column as f32 + 3.0));
    let inner =
        State::new("inner").with_vector("0/x", &[1e-300, 0.1f64]).with_indices("order", &[2, usize::MAX]);
    State::new("pipeline")
        .with("labels", &["café", "=1+1", "\"\n", BLANK_CHECKSUM])
        .with("sparsity", &(0.1f64 + 0.2))
        .with_matrix("dictionary", &dictionary)
        .with_vector::<f32>("empty", &[])
        .with_part(inner.clone().with_part(inner))
        .with_part(State::new("bare"))
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

#[test]
fn a_state_comes_back_exactly_and_its_bytes_are_always_the_same() {
    let scratch = Scratch::new();
    write(scratch.path("model"), &state()).unwrap();
    let restored = read(scratch.path("model")).unwrap();
    assert_eq!(restored, state());
    assert_eq!(to_bytes(&restored).unwrap(), std::fs::read(scratch.path("model")).unwrap());
}

#[test]
fn the_file_is_plain_safetensors_with_one_key() {
    let bytes = to_bytes(&state()).unwrap();
    assert_eq!(SafeTensors::deserialize(&bytes).unwrap().tensor("model/dictionary").unwrap().shape(), [2, 3]);
    let keys = SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone().unwrap();
    let json: serde_json::Value = serde_json::from_str(&keys["sonodict"]).unwrap();
    assert_eq!((keys.len(), json["format_version"].as_u64()), (1, Some(FORMAT_VERSION)));
}

#[test]
fn every_cut_and_every_flipped_bit_is_caught() {
    let bytes = to_bytes(&state()).unwrap();
    for at in 0..bytes.len() {
        assert_refused(
            from_bytes(&bytes[..at]),
            &[if at < 9 { "not a sonodict model" } else { "cut short" }],
        );
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(from_bytes(&flipped).is_err(), "byte {at}");
    }
}

#[test]
fn altered_newer_and_foreign_files_are_told_apart() {
    let (scratch, bytes) = (Scratch::new(), to_bytes(&state()).unwrap());
    let foreign = safetensors::serialize(Vec::<(String, TensorView)>::new(), None).unwrap();
    let cases = [
        (replaced(&bytes, "0.3", "0.4"), "altered"),
        (replaced(&bytes, "version\\\":3", "version\\\":4"), "upgrade"),
        (foreign, "not a sonodict model"),
        (b"path,label\na.wav,dog\n".to_vec(), "not a sonodict model"),
        (b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF{}".to_vec(), "cut short"),
        (Vec::new(), "empty"),
    ];
    for (bytes, cause) in cases {
        assert_refused(read(scratch.put("bad.model", bytes)), &["bad.model", cause]);
    }
}

#[test]
fn a_file_over_the_limit_is_refused_by_its_length() {
    assert_refused(
        check_start(&to_bytes(&state()).unwrap()[..9], limits::MODEL_BYTES + 1),
        &["over the limit"],
    );
}

#[test]
fn a_state_that_could_not_be_loaded_does_not_replace_a_model() {
    let scratch = Scratch::new();
    let path = scratch.path("model");
    write(&path, &state()).unwrap();
    assert_refused(write(&path, &State::new("nmf").with_vector("atoms", &[f32::NAN])), &["atoms", "NaN"]);
    let deep = (0..100).fold(State::new("leaf"), |part, _| State::new("branch").with_part(part));
    assert_refused(write(&path, &deep), &["cannot be saved"]);
    assert_eq!(read(&path).unwrap(), state());
}

#[test]
fn damage_behind_a_valid_checksum_gives_an_error_or_a_state_that_saves() {
    let intact = to_bytes(&state()).unwrap();
    let stated = String::from_utf8_lossy(&intact).find("checksum").unwrap() + "checksum\\\":\\\"".len();
    let place = find(&intact, &String::from_utf8_lossy(&intact)[stated..][..64]).unwrap();
    proptest!(seeded(2000), |(mut bytes in damaged(intact, usize::MAX))| {
        if bytes.len() >= place.end {
            let checksum = checksum(&bytes, place.clone());
            bytes[place.clone()].copy_from_slice(checksum.as_bytes());
        }
        if let Ok(state) = from_bytes(&bytes) {
            prop_assert_eq!(from_bytes(&to_bytes(&state).unwrap()).unwrap(), state);
        }
    });
}

#[test]
fn a_model_given_as_data_and_data_given_as_a_model_are_called_what_they_are() {
    let scratch = Scratch::new();
    let model = scratch.path("owls.model");
    write(&model, &State::new("nmf")).unwrap();
    let words = ["owls.model", "a model, not data"];
    assert_refused(crate::Dataset::open(&model, &Default::default()), &words);
    assert_refused(crate::Annotations::require(&model, &Default::default()), &words);
    assert_refused(crate::expand_inputs(&[model], &Default::default()), &words);
    assert_refused(read(scratch.root()), &["a folder, not a sonodict model"]);
    assert_refused(read(scratch.put("a.wav", "RIFF\0\0\0\0WAVE")), &["a recording, not"]);
    assert_refused(read(scratch.put("a.csv", "path,label")), &["a table, not"]);
}
