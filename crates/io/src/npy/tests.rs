use super::header::MAGIC;
use super::*;
use crate::fixtures::{Scratch, assert_refused, damaged, seeded};
use proptest::prelude::*;
use sonodict_core::{DMatrix, Result};

fn array(kind: &str, fortran: bool, shape: &str, values: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let text = format!("{{'descr': {kind}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [MAGIC, &[1, 0], &(text.len() as u16).to_le_bytes(), text.as_bytes(), values].concat()
}

fn read_bytes(bytes: &[u8]) -> Result<DMatrix<f32>> {
    read(Scratch::new().put("v.npy", bytes))
}

fn little_endian(kind: &str, value: i8) -> Vec<u8> {
    match kind {
        "f4" => f32::from(value).to_le_bytes().to_vec(),
        "f8" => f64::from(value).to_le_bytes().to_vec(),
        _ => i64::from(value).to_le_bytes()[..kind[1..].parse().unwrap()].to_vec(),
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_type_order_and_byte_order_reads_the_same(
        kind in "f4|f8|[iu][1248]", fortran: bool, big_endian: bool, rows in 1..40usize, columns in 1..9usize,
    ) {
        let lowest = if kind.starts_with('u') { 0.0 } else { -50.0 };
        let expected = DMatrix::from_fn(rows, columns, |row, column| lowest + ((row * 7 + column * 3) % 101) as f32);
        let stored = if fortran { expected.clone() } else { expected.transpose() };
        let mut values = Vec::new();
        for &value in &stored {
            let bytes = little_endian(&kind, value as i8);
            if big_endian { values.extend(bytes.iter().rev()) } else { values.extend(bytes) }
        }
        let descr = format!("'{}{kind}'", if big_endian { '>' } else { '<' });
        let scratch = Scratch::new();
        let path = scratch.put("no-extension", array(&descr, fortran, &format!("{rows}, {columns}"), &values));
        let header = header(&path).unwrap();
        prop_assert!(is_npy(&path));
        prop_assert_eq!((header.rows, header.columns, header.is_f64()), (rows, columns, kind == "f8"));
        prop_assert_eq!(read::<f64>(&path).unwrap(), expected.map(f64::from));
        prop_assert_eq!(read::<f32>(&path).unwrap(), expected);
    }

    #[test]
    fn damage_gives_a_named_error_or_finite_values(bytes in damaged(array("'<f4'", false, "3, 4", &[63; 48]), 90)) {
        match read_bytes(&bytes) {
            Ok(matrix) => prop_assert!(matrix.len() <= 48 && matrix.iter().all(|value| value.is_finite())),
            Err(error) => prop_assert!(error.to_string().contains("v.npy")),
        }
    }
}

#[test]
fn both_orders_are_right_across_tiles_and_tasks() {
    for (rows, columns) in [(150, 4100), (300_000, 1), (9000, 20)] {
        let stored = DMatrix::from_fn(columns, rows, |column, row| (row * columns + column) as f32);
        let bytes =
            array("'<f4'", false, &format!("{rows}, {columns}"), bytemuck::cast_slice(stored.as_slice()));
        assert!(read_bytes(&bytes).unwrap() == stored.transpose());
        let bytes =
            array("'<f4'", true, &format!("{columns}, {rows}"), bytemuck::cast_slice(stored.as_slice()));
        assert!(read_bytes(&bytes).unwrap() == stored);
    }
}

#[test]
fn half_precision_and_booleans_are_read() {
    let halves: [u16; 5] = [0x3C00, 0xC100, 0x7BFF, 0x0001, 0];
    let matrix = read_bytes(&array("'<f2'", false, "1, 5", bytemuck::cast_slice(&halves))).unwrap();
    assert_eq!(matrix.as_slice(), [1.0, -2.5, 65504.0, 2f32.powi(-24), 0.0]);
    assert_eq!(read_bytes(&array("'|b1'", false, "1, 2", &[0, 1])).unwrap().as_slice(), [0.0, 1.0]);
}

#[test]
fn what_is_not_a_finite_real_matrix_is_refused_with_the_cause() {
    let nan = [0.0, f32::NAN];
    let cases = [
        (array("'<c8'", false, "1, 1", &[0; 8]), "complex"),
        (array("'<f4'", false, "1, 2", bytemuck::cast_slice(&nan)), "row 0, column 1 is NaN"),
        (array("'<f2'", false, "1, 1", &[0, 0x7C]), "inf"),
        (array("'<f8'", false, "1, 1", &1e300f64.to_le_bytes()), "single precision"),
        (array("'<f4'", false, "2,", &[0; 8]), "2 axes"),
        (array("'<f4'", false, "1, 1, 2", &[0; 8]), "2 axes"),
        (array("'<f4'", false, "0, 9", &[]), "empty"),
        (array("'<U1'", false, "1, 1", &[0; 4]), "real numbers"),
        (array("'|O'", false, "1, 1", &[0; 8]), "real numbers"),
        (array("[('a', '<f4')]", false, "1, 1", &[0; 4]), "records"),
        (array(&"[".repeat(5000), false, "1, 1", &[]), "records"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (b"1,2\n3,4\n".to_vec(), "not a .npy"),
    ];
    for (bytes, cause) in cases {
        assert_refused(read_bytes(&bytes), &["v.npy", cause]);
    }
}

#[test]
fn a_header_that_claims_more_than_the_file_holds_is_refused_by_the_header_alone() {
    let cases = [
        (array("'<f8'", true, "60000, 60000", &[0; 8]), "cut short"),
        (array("'<f4'", true, "1000000, 1000000", &[0; 8]), "over the limit"),
        ([MAGIC, &[2, 0, 255, 255, 255, 255, b'{']].concat(), "too long"),
    ];
    for (bytes, cause) in cases {
        assert_refused(header(Scratch::new().put("v.npy", bytes)), &[cause]);
    }
}

#[test]
fn a_view_is_written_byte_for_byte_as_numpy_does() {
    let (scratch, whole) = (Scratch::new(), DMatrix::from_fn(5, 4, |row, column| (10 * row + column) as f64));
    write(scratch.path("v.npy"), whole.view((1, 1), (3, 2))).unwrap();
    // What `numpy.save` writes for this matrix in Fortran order.
    let text = format!("{:117}\n", "{'descr': '<f8', 'fortran_order': True, 'shape': (3, 2), }");
    let values = [11.0f64, 21.0, 31.0, 12.0, 22.0, 32.0].map(f64::to_le_bytes);
    let expected = [b"\x93NUMPY\x01\x00\x76\x00", text.as_bytes(), values.as_flattened()].concat();
    assert_eq!(std::fs::read(scratch.path("v.npy")).unwrap(), expected);
}

#[test]
fn every_version_and_spelling_of_a_header_is_read() {
    let text = br#"{ "shape":(1,2,), "descr" : "|u1","fortran_order":False}"#;
    let length = text.len() as u8;
    for prefix in [&[1, 0, length, 0][..], &[2, 0, length, 0, 0, 0], &[3, 0, length, 0, 0, 0]] {
        assert_eq!(read_bytes(&[MAGIC, prefix, text, &[7, 9]].concat()).unwrap().as_slice(), [7.0, 9.0]);
    }
}

#[test]
fn appended_columns_appear_only_on_finish() {
    let (scratch, whole) = (Scratch::new(), DMatrix::from_fn(3, 5, |row, column| (10 * row + column) as f32));
    let path = scratch.path("v.npy");
    let filled = || {
        let mut writer = ColumnWriter::create(&path, 3).unwrap();
        writer.append(whole.columns(0, 2)).unwrap();
        assert_refused(writer.append(whole.view((0, 0), (2, 2))), &["2 rows"]);
        assert_refused(writer.append_slice(&[0.0; 4]), &["whole columns"]);
        writer.append_slice(&whole.as_slice()[6..]).unwrap();
        writer
    };
    drop(filled());
    assert_eq!(scratch.file_count(), 0);
    filled().finish().unwrap();
    assert_eq!(read::<f32>(&path).unwrap(), whole);
    filled().finish_transposed().unwrap();
    assert_eq!(read::<f32>(&path).unwrap(), whole.transpose());
}
