use crate::error::Result;

/// The settings of a step that recipes can name. [`parameters!`](crate::parameters) declares such a type.
pub trait Settings: Default + 'static {
    /// Refuses values that no data could make usable. A recipe calls this before it reads any clip.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Declares a settings type: public fields with defaults, a builder method for each, and a serde form
/// with kebab-case keys that refuses unknown ones. The using crate depends on `serde`. If it does so under a
/// feature of that name, begin with the line `optional_serde;`. The builder of a field marked `#[builder(into)]`, after
/// its docs and any `#[serde]`, takes `impl Into` of its type, so an optional value can be given bare.
///
/// ```
/// sonodict_core::parameters! {
///     /// Scales a clip.
///     pub struct Gain {
///         /// The change of level. A recipe calls it `gain-db`.
///         gain_db: f64 = 6.0,
///     }
/// }
/// impl sonodict_core::Settings for Gain {}
/// sonodict_core::saved_as_settings!(Gain, "my-crate.gain");
/// assert_eq!(Gain::default().gain_db(3.0).gain_db, 3.0);
/// ```
#[macro_export]
macro_rules! parameters {
    (@argument $type:ty) => { $type };
    (@argument $type:ty, into) => { impl Into<$type> };
    (optional_serde; $($declaration:tt)*) => { $crate::parameters! { @[feature = "serde"] $($declaration)* } };
    (
        @[$with_serde:meta]
        $(#[$meta:meta])*
        pub struct $name:ident {
            $(
                $(#[doc = $doc:literal])+ $(#[serde($($serde:tt)*)])? $(#[builder($into:ident)])?
                $field:ident: $type:ty = $default:expr
            ),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr($with_serde, derive(::serde::Serialize, ::serde::Deserialize))]
        #[cfg_attr($with_serde, serde(default, deny_unknown_fields, rename_all = "kebab-case"))]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])+
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
                $(#[cfg_attr($with_serde, serde($($serde)*))])?
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $name {
            $(
                $(#[doc = $doc])+
                #[must_use]
                pub fn $field(mut self, $field: $crate::parameters!(@argument $type $(, $into)?)) -> Self {
                    self.$field = $field$(.$into())?;
                    self
                }
            )*
        }
    };
    ($(#[$meta:meta])* pub struct $($declaration:tt)*) => {
        $crate::parameters! { @[all()] $(#[$meta])* pub struct $($declaration)* }
    };
}

/// Implements [`Save`](crate::Save) and [`Restore`](crate::Restore), under the given kind, for a type whose whole
/// state is its settings. A third argument, `optional_serde`, is as in [`parameters!`](crate::parameters).
#[macro_export]
macro_rules! saved_as_settings {
    ($name:ty, $kind:literal) => { $crate::saved_as_settings!($name, $kind, @[all()]); };
    ($name:ty, $kind:literal, optional_serde) => { $crate::saved_as_settings!($name, $kind, @[feature = "serde"]); };
    ($name:ty, $kind:literal, @[$with_serde:meta]) => {
        impl $crate::Save for $name {
            #[cfg($with_serde)]
            fn save(&self) -> $crate::Result<$crate::State> {
                Ok($crate::State::new($kind).with("settings", self))
            }
        }

        impl $crate::Restore for $name {
            const KIND: &'static str = $kind;
            #[cfg($with_serde)]
            fn restore(state: &$crate::State) -> $crate::Result<Self> {
                state.get("settings")
            }
        }
    };
}
