//! The scene file's tables, key for key. The reader, the writer and the JSON Schema all use these
//! types, and their doc comments are what an editor shows.

/// Declares tables that refuse unknown keys.
macro_rules! tables {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$key_meta:meta])* $key:ident: $kind:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Debug, Default, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
        pub(crate) struct $name { $($(#[$key_meta])* pub $key: $kind,)* }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                struct Keys { $($key: $kind,)* }
                let Keys { $($key,)* } = super::only_table(deserializer)?;
                Ok(Self { $($key,)* })
            }
        }
    )*};
}

/// Declares the spelling of one of the scene's enums.
macro_rules! choice {
    ($name:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum $name { $($variant),* }

        impl From<$name> for crate::scene::$name {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),* }
            }
        }

        impl From<crate::scene::$name> for $name {
            fn from(value: crate::scene::$name) -> Self {
                match value { $(crate::scene::$name::$variant => Self::$variant),* }
            }
        }
    };
}

mod lights;
mod motion;
mod occluders;
#[cfg(test)]
mod schema;
mod settings;
mod sprites;
mod values;

pub(crate) use lights::*;
pub(crate) use motion::*;
pub(crate) use occluders::*;
pub(crate) use settings::*;
pub(crate) use sprites::*;
pub(crate) use values::*;

/// The newest format that is understood.
pub(crate) const VERSION: f64 = 1.0;
