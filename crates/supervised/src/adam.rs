//! The update of Adam (Kingma and Ba, 2015).

use sonodict_core::Real;
use sonodict_kernels::vectorized;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;

/// The factor on the rate that makes up for moments which started at zero, `steps` steps ago.
pub(crate) fn bias_correction(steps: f64) -> f64 {
    (1.0 - SQUARE_DECAY.powf(steps)).sqrt() / (1.0 - MEAN_DECAY.powf(steps))
}

pub(crate) fn update<T: Real>(
    weights: &mut [T],
    means: &mut [T],
    squares: &mut [T],
    gradient: &[T],
    rate: T,
) {
    vectorized(
        #[inline(always)]
        move || {
            // The moments of a silent unit would otherwise decay into denormals, which are slow.
            let flushed = |value: T| if value.abs() < T::of(1e-18) { T::zero() } else { value };
            for (((weight, mean), square), &slope) in weights.iter_mut().zip(means).zip(squares).zip(gradient)
            {
                let slope = flushed(slope);
                *mean = flushed(T::of(MEAN_DECAY) * *mean + T::of(1.0 - MEAN_DECAY) * slope);
                *square = T::of(SQUARE_DECAY) * *square
                    + T::of(1.0 - SQUARE_DECAY) * (slope * slope + T::of(1e-30));
                *weight -= rate * *mean / (square.sqrt() + T::of(1e-8));
            }
        },
    );
}
