//! Fitted values as data, and back. Both ways need the feature `serde`.

#[cfg(feature = "serde")]
use crate::{error::Error, error::Result, state::State};

/// A value that can describe itself as a [`State`]. With an empty `impl`, the value works in a
/// pipeline, and saving that pipeline is an error.
///
/// ```
/// # use sonodict_core::{Result, Save, State};
/// struct Gain(f64);
/// impl Save for Gain {
///     fn save(&self) -> Result<State> { Ok(State::new("gain").with("factor", &self.0)) }
/// }
/// assert_eq!(Gain(2.0).save()?.kind, "gain");
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub trait Save {
    /// The name of the value's type, for messages.
    fn type_name(&self) -> &'static str {
        std::any::type_name::<Self>()
    }

    /// Everything needed to [`Restore`] this value.
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Err(Error::data(
            format!("`{}` cannot be saved", self.type_name()),
            "implement `Save::save` and `Restore` for it, and add it to the `Registry`",
        ))
    }
}

/// A value that can be rebuilt from its [`State`].
///
/// ```
/// # use sonodict_core::{Restore, Result, State};
/// struct Gain(f64);
/// impl Restore for Gain {
///     const KIND: &str = "gain";
///     fn restore(state: &State) -> Result<Self> { state.get("factor").map(Gain) }
/// }
/// assert_eq!(Gain::restore(&State::new("gain").with("factor", &2.0))?.0, 2.0);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub trait Restore: Sized {
    /// The [`State::kind`] that this type saves.
    const KIND: &'static str;
    /// Rebuilds the value. The state comes from a file, so its shapes and settings need checking.
    ///
    /// The default refuses. It is for a crate whose own feature `serde` is off while this crate's is on.
    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let problem = format!("a saved `{}` cannot be restored", state.kind);
        Err(Error::data(
            problem,
            "implement `Restore::restore` for it, or turn on its crate's feature `serde`",
        ))
    }
}

/// Implements `Save` and `Restore` for a model generic in `T`, from one list of its saved fields. Each is a
/// `setting`, a `vector` or a `matrix`, and is saved under its own name. The body checks what was read
/// from `state`, and builds the model. It includes [`serialized_as_state!`](crate::serialized_as_state), and like
/// that it follows the using crate's feature `serde`.
#[macro_export]
macro_rules! saved_as_fields {
    ($model:ident, $kind:literal, |$state:ident, $($field:ident: $form:ident),+| $restore:expr) => {
        impl<T: $crate::Real> $crate::Save for $model<T> {
            #[cfg(feature = "serde")]
            fn save(&self) -> $crate::Result<$crate::State> {
                let state = $crate::State::new($kind);
                $(let state = $crate::saved_as_fields!(@write $form)(state, stringify!($field), &self.$field);)+
                Ok(state)
            }
        }

        impl<T: $crate::Real> $crate::Restore for $model<T> {
            const KIND: &'static str = $kind;
            #[cfg(feature = "serde")]
            fn restore($state: &$crate::State) -> $crate::Result<Self> {
                $(let $field = $crate::saved_as_fields!(@read $form)($state, stringify!($field))?;)+
                $restore
            }
        }

        $crate::serialized_as_state!($model<T>);
    };
    (@write setting) => { $crate::State::with };
    (@write vector) => { $crate::State::with_vector };
    (@write matrix) => { $crate::State::with_matrix };
    (@read setting) => { $crate::State::get };
    (@read vector) => { $crate::State::vector };
    (@read matrix) => { $crate::State::matrix::<T> };
}

/// Implements serde's traits for a type with [`Save`] and [`Restore`], when the using crate's feature `serde` is on.
/// What is read passes through `restore`, and so is checked as a model file is.
#[macro_export]
macro_rules! serialized_as_state {
    ($model:ident $(<$t:ident>)?) => {
        #[cfg(feature = "serde")]
        impl<$($t: $crate::Real)?> ::serde::Serialize for $model<$($t)?> {
            fn serialize<S: ::serde::Serializer>(&self, out: S) -> ::std::result::Result<S::Ok, S::Error> {
                ::serde::Serialize::serialize(&$crate::Save::save(self).map_err(::serde::ser::Error::custom)?, out)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de, $($t: $crate::Real)?> ::serde::Deserialize<'de> for $model<$($t)?> {
            fn deserialize<D: ::serde::Deserializer<'de>>(input: D) -> ::std::result::Result<Self, D::Error> {
                let state: $crate::State = ::serde::Deserialize::deserialize(input)?;
                let restored = state.check_kind(<Self as $crate::Restore>::KIND).and_then(|()| $crate::Restore::restore(&state));
                restored.map_err(::serde::de::Error::custom)
            }
        }
    };
}
