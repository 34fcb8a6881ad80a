//! The real window under Xvfb, driven with xdotool: `cargo test --test suite -- --ignored window`.

mod desktop;
mod editing;
mod faults;
mod viewing;

/// Fills the window with one world unit to a pixel. The inspector covers all from x = 450.
const SCENE: &str = r#"# A test room.
ambient = 0.05

[world]
size = [800, 500]

[[variant]]
name = "day"

[[variant]]
name = "night"
ambient = 0

# The lamp.
[[light]]
position = [150, 250]  # by the door
radius = 500
source_radius = 10
mode = "mixed"

[[occluder]]
rect = [250, 220, 40, 60]
static = true

# A crate.
[[occluder]]
rect = [130, 130, 40, 30]
"#;
