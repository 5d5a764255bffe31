//! The standard catalog.

use sonodict_core::Real;
use sonodict_kernels::{is_single, same_type};
use sonodict_pipeline::Catalog;
use std::sync::OnceLock;

/// A catalog of all of sonodict's kinds of step. [Register](sonodict_pipeline::Register) yours in it, and give it
/// to [`Recipe::from_toml_with`](crate::Recipe::from_toml_with). The `custom_learner` example does so.
pub fn catalog<T: Real>() -> Catalog<T> {
    fn standard<T: Real>() -> Catalog<T> {
        let mut catalog = Catalog::empty();
        sonodict_model::register_standard(&mut catalog);
        catalog.augment("augment");
        catalog
    }
    #[inline(never)]
    fn single() -> Catalog {
        static STANDARD: OnceLock<Catalog> = OnceLock::new();
        STANDARD.get_or_init(standard).clone()
    }
    if const { is_single::<T>() } { same_type(single()) } else { standard() }
}
