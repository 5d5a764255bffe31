//! The encoders' promises to an audio callback. There is one test, since it ends by looking at the whole process.

use sonodict_core::fixtures::uniform;
use sonodict_factorize::{BlockEncoder, DMatrix, ElasticNet, Error, Factorize, Nmf, SparseNmf, Stage};

const ROWS: usize = 100;
const ATOMS: usize = 90;

/// Each kind of encoder, with what its model's `transform` gives for `data`.
fn encoders(data: &DMatrix<f32>) -> Vec<(BlockEncoder, DMatrix<f32>)> {
    let atoms = uniform::<f32>(ROWS, ATOMS, 1);
    let codes = |model: &dyn Stage<f32>| model.transform_matrix(data.as_view()).unwrap();
    // A signed code with no penalty uses every atom, which is more than a solver starts with room for.
    let dense = ElasticNet::default().signed(true).coder(atoms.clone()).unwrap();
    assert_eq!(codes(&dense).column(0).iter().filter(|&&value| value != 0.0).count(), ATOMS);
    let mut all = vec![(dense.encoder().unwrap(), codes(&dense))];
    for beta in [0.0, 0.5, 1.0, 2.0] {
        let plain = Nmf::default().beta(beta).encoding_iterations(12).with_dictionary(atoms.clone()).unwrap();
        all.push((plain.encoder().unwrap(), codes(&plain)));
    }
    for beta in [1.0, 2.0] {
        let sparse = SparseNmf::default().beta(beta).sparsity(0.1).with_dictionary(atoms.clone()).unwrap();
        all.push((sparse.encoder().unwrap(), codes(&sparse)));
    }
    assert!(Nmf::default().smoothness(1.0).with_dictionary(atoms).unwrap().encoder().is_err());
    all
}

#[test]
fn blocks_of_any_size_get_the_batch_s_bits_with_no_allocation_or_thread() {
    const BLOCKS: [usize; 8] = [1, 0, 2, 8, 1, 0, 66, 9];
    let mut data = uniform::<f32>(ROWS, BLOCKS.iter().sum(), 2);
    data.column_mut(2).fill(0.0);
    let planning = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (original, expected) in planning.install(|| encoders(&data)) {
        for mut encoder in [original.clone(), original] {
            let mut found = DMatrix::from_element(ATOMS, data.ncols(), f32::NAN);
            let (mut columns, mut activations) = (data.as_slice(), found.as_mut_slice());
            let counted = allocation_counter::measure(|| {
                for block in BLOCKS {
                    let out = activations.split_off_mut(..block * ATOMS).unwrap();
                    encoder.encode(columns.split_off(..block * ROWS).unwrap(), out).unwrap();
                }
            });
            assert_eq!((counted.count_total, &found), (0, &expected));

            let out = &mut [0.0; ATOMS];
            assert!(matches!(encoder.encode(&[1.0; ROWS - 1], out), Err(Error::Shape { .. })));
            assert!(matches!(encoder.encode(&[1.0; 2 * ROWS], out), Err(Error::Shape { .. })));
            assert!(matches!(encoder.encode(&[f32::NAN; ROWS], out), Err(Error::Data { .. })));
            encoder.encode(data.column(0).as_slice(), out).unwrap();
            assert_eq!(out, expected.column(0).as_slice());
        }
    }
    assert!(allocation_counter::measure(|| drop(std::hint::black_box(vec![0u8]))).count_total > 0);
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok(), "an encoder has started the global pool");
}
