//! The renderer as a guest in a host's frame.

use umbra2d::glam::{UVec2, Vec3, uvec2, vec2, vec3};
use umbra2d::wgpu::{RenderPass, TextureFormat, util::TextureBlitter};
use umbra2d::{Bake, Camera, Error, Image, Light, LightMode, Scene, Target, View};

use crate::host::Host;
use crate::judge::assert_shows;
use crate::support::{BACKENDS, Gpu, SIZE, Tolerance, assert_same, camera, crop, fixed, gpu, gpus, lamp, paint};
use crate::support::{rect, scene, with};

const BACKDROP: [u8; 4] = [255, 0, 255, 255];

/// With no dither, whose pattern depends on where a picture lies in its target.
fn room() -> Scene {
    let torch =
        Light { mode: LightMode::Mixed, source_radius: 4.0, color: vec3(1.0, 0.6, 0.3), ..lamp(40.0, 50.0, 200.0) };
    let glow = Light { mode: LightMode::Baked, color: vec3(0.1, 0.2, 0.6), ..lamp(130.0, 20.0, 120.0) };
    let scene = scene([torch, glow], [fixed(rect(75.0, 35.0, 12.0, 20.0)), rect(60.0, 80.0, 10.0, 10.0)]);
    with(&scene, |settings| (settings.ambient, settings.picture.dither) = (Vec3::splat(0.02), false))
}

fn baked(scene: &Scene, cameras: &[Camera]) -> Bake {
    let mut bake = Bake::default();
    bake.update(scene, cameras);
    bake
}

fn host_on(gpu: &Gpu, target: impl Into<Target>) -> Host {
    let (device, queue) = gpu.device();
    Host::on(device, queue, target.into())
}

fn set_viewport(pass: &mut RenderPass<'_>, corner: UVec2, size: UVec2) {
    pass.set_viewport(corner.x as f32, corner.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
}

#[test]
fn one_view_is_right_at_each_size_and_draws_nothing_at_none() {
    let scene = room();
    for gpu in gpus() {
        let (mut host, mut bake) = (host_on(&gpu, TextureFormat::Rgba8Unorm), Bake::default());
        for (width, height, zoom) in
            [(320, 180, 1.0), (240, 180, 1.5), (1, 1, 1.0), (0, 0, 1.0), (7, 0, 1.0), (161, 119, 1.0)]
        {
            let camera = Camera { size: uvec2(width, height), zoom, ..camera() };
            bake.update(&scene, &[camera]);
            if height > 0 {
                assert_shows(&host.light(&scene, Some(&bake), &camera), &scene, &camera, &format!("{gpu}, {camera:?}"));
                continue;
            }
            let encoder = host.prepare(&scene, Some(&bake), &camera).unwrap();
            let image = host.present(encoder, SIZE, |pass| host.renderer.render(&host.view, pass));
            assert_same(&paint(SIZE, |_| BACKDROP), &image, Tolerance::EXACT, &format!("{gpu}, {width}x0"));
        }
    }
}

#[test]
fn a_viewport_gets_the_picture_and_the_rest_of_the_target_is_untouched() {
    let (scene, corner) = (room(), uvec2(160, 13));
    for mut gpu in gpus() {
        let (solo, mut host) = (gpu.picture(&scene, &camera()), host_on(&gpu, TextureFormat::Rgba8Unorm));
        // The second is a small picture that the host blows up.
        for scale in [1, 2] {
            let encoder = host.prepare(&scene, Some(&baked(&scene, &[camera()])), &camera()).unwrap();
            let image = host.present(encoder, uvec2(500, 260), |pass| {
                set_viewport(pass, corner, SIZE * scale);
                host.renderer.render(&host.view, pass);
            });
            let is_inside = |at: UVec2| at.cmpge(corner).all() && at.cmplt(corner + SIZE * scale).all();
            let expected =
                paint(image.size(), |at| if is_inside(at) { solo.pixel((at - corner) / scale) } else { BACKDROP });
            assert_same(&expected, &image, Tolerance::ROUNDING, &format!("{gpu}, {scale} times"));
        }
    }
}

#[test]
fn two_views_in_one_submit_each_equal_their_solo_render() {
    let scene = room();
    let cameras =
        [camera(), Camera { center: vec2(40.0, 90.0), zoom: 0.4, rotation: 30.0, size: uvec2(90, 70), ..camera() }];
    let (bake, corners) = (baked(&scene, &cameras), [UVec2::ZERO, uvec2(160, 0)]);
    for mut gpu in gpus() {
        let mut host = host_on(&gpu, TextureFormat::Rgba8Unorm);
        let mut second = View::new(&host.renderer);
        let mut encoder = host.prepare(&scene, Some(&bake), &cameras[0]).unwrap();
        host.renderer.prepare_baked(&host.queue, &mut encoder, &mut second, &scene, &bake, &cameras[1]).unwrap();
        let image = host.present(encoder, uvec2(250, 120), |pass| {
            for ((view, camera), corner) in [&host.view, &second].into_iter().zip(cameras).zip(corners) {
                set_viewport(pass, corner, camera.size);
                host.renderer.render(view, pass);
            }
        });
        for (camera, corner) in cameras.iter().zip(corners) {
            let solo = gpu.picture(&scene, camera);
            assert_same(&solo, &crop(&image, corner, camera.size), Tolerance::ROUNDING, &format!("{gpu} at {corner}"));
        }
    }
}

#[test]
fn every_kind_of_target_gets_the_same_picture() {
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Depth24PlusStencil8, Depth32Float};
    use TextureFormat::{Rgb10a2Unorm, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    let plain = [Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb, Rgb10a2Unorm, Rgba16Float].map(Target::from);
    let rich =
        [(Rgba8UnormSrgb, 4, None), (Rgba8Unorm, 1, Some(Depth32Float)), (Rgba8Unorm, 4, Some(Depth24PlusStencil8))];
    let scene = room();
    for mut gpu in gpus() {
        let (expected, bake) = (gpu.picture(&scene, &camera()), baked(&scene, &[camera()]));
        for target in plain.into_iter().chain(rich.map(|(format, samples, depth)| Target { format, samples, depth })) {
            let image = host_on(&gpu, target).frame(&scene, Some(&bake), &camera());
            assert_same(&expected, &image, Tolerance::ROUNDING, &format!("{gpu}, {target:?}"));
        }
    }
}

#[test]
fn a_host_may_multiply_by_the_light_or_sample_it() {
    let scene = room();
    for mut gpu in gpus() {
        let picture = gpu.picture(&scene, &camera());
        for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
            let mut host = host_on(&gpu, format);
            let encoder = host.prepare(&scene, Some(&baked(&scene, &[camera()])), &camera()).unwrap();
            let image = host.present(encoder, SIZE, |pass| host.renderer.multiply(&host.view, pass));
            let expected = paint(SIZE, |at| [picture.pixel(at)[0], 0, picture.pixel(at)[2], 255]);
            assert_same(&expected, &image, Tolerance::ROUNDING, &format!("{gpu}, multiplied in {format:?}"));
            if format.is_srgb() {
                assert_same(&picture, &opaque(&sampled(&host)), Tolerance::ROUNDING, &format!("{gpu}, sampled"));
            }
        }
    }
}

/// The view's light texture, as a shader of the host's reads it.
fn sampled(host: &Host) -> Image {
    let (format, mut encoder) =
        (TextureFormat::Rgba8UnormSrgb, host.device.create_command_encoder(&Default::default()));
    let copy = host.texture(SIZE, format, 1, umbra2d::wgpu::TextureUsages::COPY_SRC);
    TextureBlitter::new(&host.device, format).copy(
        &host.device,
        &mut encoder,
        host.view.light_texture().unwrap(),
        &copy,
    );
    host.queue.submit([encoder.finish()]);
    umbra2d::read_texture(&host.device, &host.queue, copy.texture()).unwrap()
}

fn opaque(image: &Image) -> Image {
    paint(image.size(), |at| [image.pixel(at)[0], image.pixel(at)[1], image.pixel(at)[2], 255])
}

#[test]
fn a_frame_that_the_host_drops_is_drawn_again() {
    let (scene, mut gpu) = (room(), gpu());
    let (mut host, bake) = (host_on(&gpu, TextureFormat::Rgba8Unorm), baked(&scene, &[camera()]));
    host.frame(&Scene::default(), None, &camera());
    for _ in 0..3 {
        drop(host.prepare(&scene, Some(&bake), &camera()).unwrap());
    }
    let image = host.frame(&scene, Some(&bake), &camera());
    assert_same(&gpu.picture(&scene, &camera()), &image, Tolerance::ROUNDING, "after dropped frames");
}

#[test]
fn a_renderer_is_rebuilt_on_a_new_device_from_the_same_scene_and_bake() {
    let scene = room();
    let bake = baked(&scene, &[camera()]);
    for &backend in BACKENDS {
        let mut old = Host::rgba(backend);
        let before = old.frame(&scene, Some(&bake), &camera());
        old.device.destroy();
        let mut new = Host::rgba(backend);
        assert_same(&before, &new.frame(&scene, Some(&bake), &camera()), Tolerance::EXACT, &format!("{backend:?}"));
        std::mem::swap(&mut old.view, &mut new.view);
        assert!(matches!(new.prepare(&scene, None, &camera()), Err(Error::Invalid { field: "view", .. })));
    }
}

#[test]
fn a_bad_camera_is_refused_and_the_view_recovers() {
    let (scene, gpu) = (room(), gpu());
    let mut host = host_on(&gpu, TextureFormat::Rgba8Unorm);
    let before = host.frame(&scene, None, &camera());
    let bad = [
        Camera { zoom: 0.0, ..camera() },
        Camera { zoom: -1.0, ..camera() },
        Camera { center: vec2(f32::NAN, 0.0), ..camera() },
        Camera { rotation: f32::INFINITY, ..camera() },
        Camera { size: uvec2(u32::MAX, 10), ..camera() },
    ];
    for camera in bad {
        assert!(host.prepare(&scene, None, &camera).is_err(), "{camera:?}");
    }
    assert_same(&before, &host.frame(&scene, None, &camera()), Tolerance::EXACT, "afterwards");
}
