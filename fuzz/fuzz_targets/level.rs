//! Any Tiled XML, Tiled JSON or LDtk text is refused or loads. The content decides which it is.

#![no_main]

use umbra2d::glam::UVec2;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(loaded) = umbra2d_fuzz::load("map.tmx", input) {
        loaded.camera(UVec2::new(1280, 720)).validate().expect("a camera that can be drawn with");
        umbra2d::files::check(&loaded);
    }
});
