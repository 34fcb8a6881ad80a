//! What a view does again when sprites change.

use umbra2d::glam::{Vec2, uvec2, vec2, vec4};
use umbra2d::{Bake, Camera, Content, Material, Motion, Orbit, Sprite};

use crate::sprites::{square, stage};
use crate::support::*;

#[test]
fn an_unchanged_frame_uploads_nothing_and_one_move_uploads_one_sprite() {
    let (mut gpu, mut scene, mut bake) = (gpu(), stage(), Bake::default());
    let mut add = |at: Vec2| scene.add_sprite(Sprite { upright: at.y > 50.0, ..square(at.x, at.y, 0.5) }).unwrap();
    let ids: Vec<_> = pixels(uvec2(250, 200)).map(|at| add(at.as_vec2() * 0.5)).collect();
    let mut frame = |scene: &_, camera| {
        gpu.render(scene, &mut bake, &camera, Content::Final).unwrap();
        gpu.stats()
    };
    assert_eq!(frame(&scene, camera()).draws, 2);
    assert_eq!(frame(&scene, camera()).uploaded_bytes, 0);
    assert_eq!(frame(&scene, camera()).draws, 0);
    assert!(frame(&scene, Camera { center: vec2(83.0, 58.0), ..camera() }).uploaded_bytes < 200_000);
    frame(&scene, camera());

    scene.edit_sprite(ids[1234], |sprite| sprite.position += 3.0).unwrap();
    assert!((1..=128).contains(&frame(&scene, camera()).uploaded_bytes));
    // It passes one row of 250 others, at 24 bytes each.
    scene.edit_sprite(ids[40_000], |sprite| sprite.position.y += 0.25).unwrap();
    assert!((129..=6_200).contains(&frame(&scene, camera()).uploaded_bytes));
}

#[test]
fn a_view_that_followed_every_edit_equals_one_that_starts_afresh() {
    let (mut scene, mut camera, mut random) = (stage(), camera(), fastrand::Rng::with_seed(4));
    let stripes = paint(uvec2(4, 4), |at| [255, 60 * at.x as u8, 60 * at.y as u8, 255]);
    let materials = [None, Some(scene.add_material(Material::new(stripes)).unwrap())];
    let (mut ids, mut gpu) = (Vec::new(), gpu());
    for round in 0..12 {
        for _ in 0..5 {
            for _ in 0..if ids.is_empty() { 700 } else { random.usize(..40) } {
                let orbit = (random.u8(..8) == 0).then_some(Orbit { radius: 50.0, period: 3.0, phase: 0.0 });
                let sprite = Sprite {
                    material: materials[random.usize(..2)],
                    color: vec4(random.f32(), random.f32(), random.f32(), 1.0),
                    z: random.i32(-1..2),
                    upright: random.bool(),
                    visible: random.u8(..8) > 0,
                    motion: Motion { orbit, ..Motion::default() },
                    ..square(random.i32(-60..220) as f32, random.i32(-60..180) as f32, 12.0)
                };
                let index = random.usize(..ids.len().max(1));
                match random.u8(..4) {
                    _ if ids.len() < 600 => ids.push(scene.add_sprite(sprite).unwrap()),
                    0 => drop(scene.remove_sprite(ids.swap_remove(index)).unwrap()),
                    1 => scene.edit_sprite(ids[index], |old| *old = sprite).unwrap(),
                    2 => scene.edit_sprite(ids[index], |old| old.position += 7.0).unwrap(),
                    _ => ids.push(scene.add_sprite(sprite).unwrap()),
                }
            }
            scene.set_time(scene.time() + f64::from(random.u8(..2)) * 0.1).unwrap();
            camera.center += vec2(random.i32(-6..7) as f32, random.i32(-6..7) as f32);
            gpu.picture(&scene, &camera);
        }
        let followed = gpu.picture(&scene, &camera);
        gpu.picture(&stage(), &camera);
        assert_same(&gpu.picture(&scene, &camera), &followed, Tolerance::ROUNDING, &format!("round {round}"));
    }
}
