//! Scene files, stored bakes, and Tiled and LDtk levels.

mod bake;
mod check;
mod decode;
mod error;
mod format;
mod level;
mod loaded;
mod output;
mod read;
mod reader;
mod save;
mod source;

pub use bake::{BakeEvent, BakeReport, bake_folder, open_bake, write_bake, write_bake_with_events};
pub use check::{Report, check};
pub use error::FileError;
pub use loaded::Loaded;
pub use output::{write_atomically, write_png};
pub use read::{load, load_from};
pub use save::Document;
pub use source::Source;
