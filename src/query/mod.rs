//! What a game asks about light and sight, answered on the CPU.

mod meter;
mod region;
mod sight;

pub use meter::LightMeter;
pub(crate) use meter::MeterMemory;
