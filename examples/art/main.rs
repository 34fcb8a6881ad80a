//! Paints the demo's pictures into `assets/`: `cargo run --example art`.
//!
//! Floors and walls are height fields, and props are distance fields seen from above at a slant.
//! Both give an albedo, a normal, a specular and an emissive map. Every run gives the same files.

mod figures;
mod floors;
mod glass;
mod ground;
mod model;
mod noise;
mod pixel;
mod plan;
mod plants;
mod props;
mod sheet;
mod walls;

use std::error::Error;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::Path;

use fastrand::Rng;
use glam::vec2;

use model::{photograph, photograph_from, turned};
use sheet::Map::{Albedo, Emissive, Normal, Specular};
use sheet::Sheet;

fn main() -> Result<(), Box<dyn Error>> {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let plan = toml::from_str(&std::fs::read_to_string(assets.join("demo.toml"))?)?;

    // As PNGs the ground's maps would be several times as large.
    let ground = ground::paint(&plan);
    for (map, name) in [(Albedo, "ground.jpg"), (Normal, "ground-normal.jpg"), (Specular, "ground-specular.jpg")] {
        ground.save(map, &assets.join(name))?;
    }
    let paving = floors::paving();
    paving.save(Albedo, &assets.join("paving.jpg"))?;
    paving.save(Normal, &assets.join("paving-normal.jpg"))?;
    let props = atlas();
    for (map, suffix) in [(Albedo, ""), (Normal, "-normal"), (Specular, "-specular"), (Emissive, "-emissive")] {
        props.save(map, &assets.join(format!("props{suffix}.png")))?;
    }
    fire().save(Emissive, &assets.join("fire-emissive.png"))?;
    fire().save(Albedo, &assets.join("fire.png"))?;
    pixel::atlas().save(Albedo, &assets.join("pixel.png"))?;
    pixel::atlas().save(Emissive, &assets.join("pixel-emissive.png"))?;
    glass::cookie().save(Albedo, &assets.join("window.png"))?;
    plants::dapple().save(Albedo, &assets.join("dapple.png"))?;
    Ok(())
}

/// The scene files name these places as their sprites' regions.
fn atlas() -> Sheet {
    let mut atlas = Sheet::empty(1536, 928);
    let mut rng = Rng::with_seed(2);
    let mut tree = photograph(256, 288, props::trunk);
    plants::crown(&mut tree, &mut rng, vec2(130.0, 88.0), vec2(120.0, 82.0), plants::AUTUMN);
    atlas.paste(0, 0, &tree);
    atlas.paste(256, 0, &photograph(192, 256, props::fountain));
    atlas.paste(448, 0, &photograph(64, 192, props::pillar));
    atlas.paste(512, 0, &photograph(64, 128, props::broken_pillar));
    atlas.paste(576, 0, &photograph(80, 192, figures::statue));
    atlas.paste(656, 0, &photograph(128, 96, props::tomb));
    atlas.paste(784, 0, &photograph(96, 96, props::bench));
    let mut bush = Sheet::empty(96, 96);
    plants::crown(&mut bush, &mut rng, vec2(48.0, 60.0), vec2(42.0, 30.0), plants::EVERGREEN);
    atlas.paste(880, 0, &bush);
    let small = [
        props::brazier,
        props::sconce,
        props::barrel,
        props::crate_box,
        props::urn,
        props::candles,
        props::candelabrum,
        props::crystals,
        props::rune_stone,
        props::lamp,
    ];
    for (index, model) in (0..).zip(small) {
        atlas.paste(index * 80, 288, &photograph(80, 112, model));
    }
    atlas.paste(0, 400, &glass::shaft());
    atlas.paste(256, 400, &figures::spark());
    for (facing, step) in (0..8).flat_map(|facing| (0..6).map(move |step| (facing, step))) {
        let pose = |p| figures::hero(turned(p, facing as f32 * TAU / 8.0), step as f32 / 6.0);
        atlas.paste(1024 + step * 80, facing * 96, &photograph(80, 96, pose));
    }
    for frame in 0..12 {
        let pose = |p| props::door(p, FRAC_PI_2 * (1.0 - frame as f32 / 11.0));
        atlas.paste(frame * 128, 768, &photograph_from(128, 160, vec2(0.125, 0.375), 1.0, pose));
    }
    atlas
}

fn fire() -> Sheet {
    let mut frames = Sheet::empty(64 * 12, 96);
    for frame in 0..12 {
        frames.paste(frame * 64, 0, &figures::flame(frame as f32 / 12.0));
    }
    frames
}
