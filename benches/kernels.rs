//! The hot kernels on one thread, through the public API, beside the machine's own limits.
//!
//! `cargo bench --bench kernels`. An element is one floating-point operation that the method needs, so
//! `Gelem/s` reads as GFLOP/s, and its ratio to `peak/product` is the share of the peak. Set-up, copies
//! and elementwise work are timed but not counted.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sonodict::factorize::{
    ConvNmf, ElasticNet, Given, KMeans, KernelPca, Nmf, NmfStart, PatchDictionary, Tucker2,
};
use sonodict::linear::{Logistic, Svm};
use sonodict::tfr::{Cqt, CqtMode};
use sonodict::{Axes, Clips, Context, DMatrix, Factorize, Fit, Labelled, Stage, Targets};
use sonodict_core::Random;
use sonodict_kernels::{gemm, vectorized, view, view_mut};
use std::time::Duration;

/// The size of the papers' problems.
const ROWS: usize = 120;
const ATOMS: usize = 64;
const COLUMNS: usize = 4096;
const ITERATIONS: usize = 50;

fn noise(rows: usize, columns: usize) -> DMatrix<f32> {
    let mut random = Random::new(0, (rows * columns) as u64);
    DMatrix::from_fn(rows, columns, |_, _| random.uniform::<f32>().powi(4))
}

fn clips(rows: usize, frames: usize, count: usize) -> Clips {
    Clips::new(noise(rows, frames * count), vec![frames; count], Axes::new(0.02)).unwrap()
}

fn measure<V>(criterion: &mut Criterion, name: &str, work: Throughput, job: impl Fn() -> V + Sync) {
    let (group, name) = name.split_once('/').unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut group = criterion.benchmark_group(group);
    group.throughput(work).sampling_mode(SamplingMode::Flat);
    group.bench_function(name, |bencher| {
        bencher.iter(|| one_thread.install(|| drop(std::hint::black_box(job()))))
    });
}

fn operations(count: usize) -> Throughput {
    Throughput::Elements(count as u64)
}

fn peak(criterion: &mut Criterion) {
    const SIZE: usize = 768;
    let (a, out) = (noise(SIZE, SIZE), std::sync::Mutex::new(noise(SIZE, SIZE)));
    measure(criterion, "peak/product", operations(2 * SIZE.pow(3)), || {
        gemm(view_mut(&mut out.lock().unwrap()), view(&a), view(&a))
    });
    let memory = vec![1u32; 1 << 26];
    measure(criterion, "peak/reading", Throughput::BytesDecimal(size_of_val(&memory[..]) as u64), || {
        vectorized(
            #[inline(always)]
            || memory.iter().fold(0, |all, value| all ^ value),
        )
    });
}

fn front_end(criterion: &mut Criterion) {
    let samples = noise(1 << 20, 1);
    // With low bands only, nearly all the work is halving the rate: 33 products for each input sample.
    let halving = Cqt::default().fmin_hz(40.0).fmax_hz(80.0).plan::<f32>(44_100).unwrap();
    measure(criterion, "cqt/halving", operations(66 * samples.len()), || {
        halving.transform(samples.as_slice())
    });
    for (name, mode) in [("cqt/point-samples", CqtMode::Point), ("cqt/energy-samples", CqtMode::Energy)] {
        let plan = Cqt::default().mode(mode).plan::<f32>(44_100).unwrap();
        measure(criterion, name, Throughput::Elements(samples.len() as u64), || {
            plan.transform(samples.as_slice())
        });
    }
}

fn dense(criterion: &mut Criterion) {
    let (data, ctx) = (clips(ROWS, COLUMNS, 1), Context::default());
    let product = 2 * ROWS * ATOMS * COLUMNS;
    let nmf = Nmf::default().atoms(ATOMS).start(NmfStart::Random).iterations(ITERATIONS).tolerance(0.0);
    for (name, beta, pass) in [
        ("nmf/hals", 2.0, 3 * product + 6 * ATOMS * ATOMS * COLUMNS),
        ("nmf/kullback-leibler", 1.0, 4 * product),
        ("nmf/itakura-saito", 0.0, 6 * product),
    ] {
        let nmf = nmf.clone().beta(beta);
        measure(criterion, name, operations((ITERATIONS + 1) * pass), || nmf.fit(&data, &ctx));
    }
    // Both continue from the same factors, so neither has a start or a pilot, and their times compare as iterations do.
    let (dictionary, activations) = (noise(ROWS, ATOMS), noise(ATOMS, COLUMNS));
    let plain = Given::default().dictionary(&dictionary).activations(&activations);
    let weighted =
        plain.clone().weights(noise(COLUMNS, ROWS).transpose().map(|draw| f32::from(draw > 0.0625)));
    for beta in [0.0, 1.0, 1.5] {
        for (name, given) in [("plain", &plain), ("weighted", &weighted)] {
            let (nmf, name) = (nmf.clone().beta(beta), format!("weights/{name}-beta-{beta}"));
            measure(criterion, &name, operations(ITERATIONS + 1), || {
                nmf.factorize_with(data.matrix(), given, &ctx)
            });
        }
    }
    let fixed = nmf.beta(1.0).encoding_iterations(ITERATIONS).encoding_tolerance(0.0);
    let model = fixed.with_dictionary(noise(ROWS, ATOMS)).unwrap();
    measure(criterion, "nmf/encoding", operations(ITERATIONS * 2 * product), || model.transform(&data));

    let convolutive = ConvNmf::default().atoms(ATOMS).atom_frames(8).iterations(10).tolerance(0.0);
    measure(criterion, "nmf/convolutive", operations(11 * 8 * 4 * product), || convolutive.fit(&data, &ctx));

    let centres = KMeans::default().atoms(256).with_dictionary(noise(ROWS, 256)).unwrap();
    measure(criterion, "encode/k-means", operations(2 * ROWS * 256 * COLUMNS), || centres.transform(&data));
    let kernel = KernelPca::default().atoms(Some(256)).landmarks(Some(512)).fit(&data, &ctx).unwrap().model;
    measure(criterion, "encode/kernel-pca", operations(2 * 512 * (ROWS + 256) * COLUMNS), || {
        kernel.transform(&data)
    });

    // 25 positions in frequency and 250 in time, for patches of 96 values and 128 atoms.
    let scenes = clips(60, 500, 8);
    let patches = PatchDictionary::default().fit(&scenes, &ctx).unwrap().model;
    measure(criterion, "encode/patches", operations(8 * 25 * 250 * 2 * 96 * 128), || {
        patches.transform(&scenes)
    });
}

fn sparse(criterion: &mut Criterion) {
    let (data, mut dictionary) = (noise(ROWS, 1024), noise(ROWS, 512));
    dictionary.column_iter_mut().for_each(|mut atom| _ = atom.normalize_mut());
    let coder = ElasticNet::default().sparsity(0.25).coder(dictionary).unwrap();
    let sizes = coder.encode(data.as_view()).unwrap().map(|value| usize::from(value > 0.0)).row_sum();
    // The correlations, and one sweep of the active columns for each atom that enters.
    let count = sizes.iter().map(|size| 512 * (2 * ROWS + size * size)).sum();
    measure(criterion, "encode/active-set", operations(count), || coder.encode(data.as_view()));
}

fn tucker(criterion: &mut Criterion) {
    let (bands, frames, atoms, time_atoms, count) = (60, 64, 32, 8, 256);
    let tucker = Tucker2::default().atoms(atoms).time_atoms(time_atoms).iterations(ITERATIONS).tolerance(0.0);
    let (data, ctx) = (clips(bands, frames, count), Context::default());
    // Projecting each clip and core along both modes, twice, and three sweeps and two Gram sums on the core.
    let clip = 4 * time_atoms * bands * (frames + atoms) + 10 * time_atoms * atoms * (atoms + time_atoms);
    measure(criterion, "tucker/batch", operations(ITERATIONS * count * clip), || tucker.fit(&data, &ctx));
}

fn classifiers(criterion: &mut Criterion) {
    let (features, classes, ctx) = (256, 16, Context::default());
    let labelled = |vectors: DMatrix<f32>| {
        let targets =
            Targets::new((0..vectors.ncols()).map(|clip| clip % classes).collect(), classes).unwrap();
        Labelled::new(Clips::from_columns(vectors).unwrap(), targets).unwrap()
    };
    let logistic = Logistic::default().classifier_iterations(ITERATIONS).classifier_tolerance(0.0);
    // Correlated features keep the solver busy for all its iterations.
    let data = labelled(noise(features, features) * noise(features, 16_384));
    let passes = logistic.fit(&data, &ctx).unwrap().trace.objective.len();
    measure(criterion, "classify/logistic", operations(passes * 4 * features * classes * 16_384), || {
        logistic.fit(&data, &ctx)
    });
    // On noise, every training vector is a support vector.
    let (svm, queries) =
        (Svm::default().fit(&labelled(noise(features, 1024)), &ctx).unwrap().model, noise(features, COLUMNS));
    measure(criterion, "classify/svm", operations(2 * (features + classes - 1) * 1024 * COLUMNS), || {
        svm.decision_values(queries.as_view())
    });
}

criterion_group! {
    name = kernels;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = peak, front_end, dense, sparse, tucker, classifiers
}
criterion_main!(kernels);
