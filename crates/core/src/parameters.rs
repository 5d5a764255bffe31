/// Declares a settings type: public fields with defaults, a builder method for each, and a serde form
/// with kebab-case keys that refuses unknown ones. The using crate depends on `serde`.
#[doc(hidden)]
#[macro_export]
macro_rules! parameters {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[doc = $doc:literal])+ $(#[serde($($serde:tt)*)])? $field:ident: $type:ty = $default:expr),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, ::serde::Serialize, ::serde::Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])+
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
                $(#[serde($($serde)*)])?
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
                pub fn $field(mut self, $field: $type) -> Self {
                    self.$field = $field;
                    self
                }
            )*
        }
    };
}

/// Implements `Save` and `Restore` for a type whose whole state is its settings.
#[doc(hidden)]
#[macro_export]
macro_rules! saved_as_settings {
    ($name:ty, $kind:literal) => {
        impl $crate::Save for $name {
            fn save(&self) -> $crate::Result<$crate::State> {
                Ok($crate::State::new($kind).with("settings", self))
            }
        }

        impl $crate::Restore for $name {
            const KIND: &'static str = $kind;
            fn restore(state: &$crate::State) -> $crate::Result<Self> {
                state.get("settings")
            }
        }
    };
}
