//! What a user's own step and data can rely on.

use sonodict_core::*;

#[test]
fn each_stopping_rule_has_its_stated_threshold() {
    use Stopping::*;
    let falling = [16.0, 10.0, 8.0];
    for (rule, threshold) in
        [(Fall, 0.2), (FallOver(2), 1.0), (MeanFallOver(2), 0.5), (Change, 0.2), (AbsoluteChange, 2.0)]
    {
        assert!(rule.is_met(&falling, 1.01 * threshold) && !rule.is_met(&falling, 0.99 * threshold));
        assert!(!rule.is_met(&[1.0; 3], 0.0) && !rule.is_met(&[1.0], 1.0));
    }
    assert!(Fall.is_met(&[1.0, 2.0], 0.1) && !Change.is_met(&[1.0, 2.0], 0.1));
}

#[test]
fn memory_that_no_machine_has_is_refused_by_name() {
    assert!(check::memory::<f32>("atoms", &[&[1 << 10, 1 << 15]]).is_ok());
    for factors in [[1 << 30, 1 << 28], [usize::MAX; 2]] {
        assert!(check::memory::<f32>("atoms", &[&factors]).unwrap_err().to_string().starts_with("`atoms`"));
    }
}

struct Square;
impl Save for Square {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND))
    }
}
impl Restore for Square {
    const KIND: &str = "square";
    fn restore(_: &State) -> Result<Self> {
        Ok(Self)
    }
}
impl Stage<f32> for Square {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        clips.with_columns(clips.matrix().map(|value| value * value))
    }
    fn receptive_field(&self) -> Option<usize> {
        Some(1)
    }
}
impl PoolsByMean for Square {}

#[test]
fn a_pooled_stage_comes_back_as_a_featurizer_with_its_pooling() {
    let (data, mut registry) = (conformance::sample::<f32>(5, 9, 2), Registry::empty());
    registry.stage::<Square>();
    for piece in [Piece::featurizer(Square), Piece::featurizer(Pooled::new(Square, [Pooling::Max]))] {
        conformance::check(&piece, data.clips(), &registry).unwrap();
        let restored = registry.restore(&piece.save().unwrap()).unwrap();
        assert!(restored.downcast_ref::<Square>().is_some() && restored.downcast_ref::<Pool>().is_none());
    }
}

#[test]
fn windows_that_share_a_pass_get_the_features_that_each_has_alone() {
    let (clip, windows) =
        (Clips::single(fixtures::uniform(3, 20, 0), Axes::default()).unwrap(), [0..8, 4..12, 12..20]);
    let alone = Square.features(&clip.windows(&windows).unwrap()).unwrap();
    assert_eq!(Square.features_of_windows(&clip, &windows).unwrap(), alone);
    for outside in [3..3, 15..21] {
        assert!(matches!(Square.features_of_windows(&clip, &[0..1, outside]), Err(Error::Shape { .. })));
    }
}

#[test]
fn views_borrow_adjacent_columns_and_copy_the_rest() {
    let matrix = fixtures::uniform::<f32>(4, 6, 0);
    let columns = ClipsView::from_columns(matrix.columns(2, 3)).unwrap();
    assert_eq!(columns.as_slice().as_ptr(), matrix.as_slice()[8..].as_ptr());
    assert_ne!(Clips::clone(&columns).as_slice().as_ptr(), columns.as_slice().as_ptr());
    let block = matrix.view((1, 1), (2, 3));
    assert_eq!(ClipsView::from_columns(block).unwrap().matrix(), block);
}

#[cfg(feature = "ndarray")]
#[test]
fn arrays_keep_their_shape_in_either_order() {
    let array = ndarray::array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0f32]];
    assert_eq!(CowMatrix::from(&array).view(), DMatrix::from_row_slice(2, 3, array.as_slice().unwrap()));
    let transposed = CowMatrix::from(array.t());
    assert_eq!((transposed.shape(), transposed.as_slice().as_ptr()), ((3, 2), array.as_ptr()));
}

#[test]
fn errors_tell_a_shape_from_a_value_and_keep_their_source() {
    use std::error::Error as _;
    let of = |value, lengths: [usize; 1]| {
        Clips::new(DMatrix::repeat(2, 2, value), lengths, Axes::default()).unwrap_err()
    };
    assert!(matches!((of(1.0, [3]), of(f32::NAN, [2])), (Error::Shape { .. }, Error::Data { .. })));
    let cause = "x".parse::<u8>().unwrap_err();
    let error = Error::data("it is no number", "give one").with_source(cause.clone()).in_file("a.csv");
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&cause));
    assert!(Error::io("a", std::io::ErrorKind::NotFound.into()).source().unwrap().is::<std::io::Error>());
}

#[test]
fn warnings_reach_the_result_and_the_observer() {
    let fit = |ctx: &Context| {
        ctx.fork(1).warn("odd");
        Ok(Fitted::new((), Trace::default()))
    };
    let observed = fixtures::warnings(|ctx| {
        assert_eq!(Fitted::recording(ctx, |ctx| Fitted::recording(ctx, fit))?.warnings, ["odd"]);
        Ok(())
    });
    assert_eq!(observed, "odd");
}

#[test]
fn a_state_passes_through_serde() {
    let state = State::new("a").with("gain", &0.1).with_vector("v", &[0.1f32]).with_part(State::new("b"));
    assert_eq!(serde_json::from_value::<State>(serde_json::to_value(&state).unwrap()).unwrap(), state);
    let cut = serde_json::to_string(&state).unwrap().replace("\"rows\":1", "\"rows\":2");
    assert!(serde_json::from_str::<State>(&cut).is_err());
}

#[test]
fn a_file_keeps_rounded_values_whole_in_under_a_third_of_the_room() {
    let mut random = Random::new(0, 0);
    let exact = DMatrix::from_fn(37, 301, |_, _| random.normal::<f32>());
    let mut rounded = exact.clone();
    sonodict_kernels::Rounded::new(exact.as_slice()).write(rounded.as_mut_slice());
    let [large, small] = [exact, rounded].map(|matrix| {
        let state = State::new("a").with_matrix("weights", &matrix);
        let bytes = format::to_bytes(&state).unwrap();
        assert_eq!(format::from_bytes(&bytes).unwrap(), state);
        bytes.len()
    });
    assert!(3 * small < large, "{small} {large}");
}

#[test]
fn a_builder_marked_into_takes_a_bare_value() {
    parameters! {
        pub struct Penalty {
            /// Unset by default.
            #[builder(into)]
            weight: Option<f64> = None,
        }
    }
    assert_eq!(Penalty::default().weight(0.5), Penalty::default().weight(Some(0.5)));
}
