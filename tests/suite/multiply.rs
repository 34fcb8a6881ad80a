//! Light multiplied over what a host has drawn, and shaded by the host's normals.

use umbra2d::glam::{Vec2, Vec3, Vec4, uvec2, vec3};
use umbra2d::wgpu::{self, TextureFormat, TextureUsages, util::DeviceExt};
use umbra2d::{Bake, Camera, Light, LightMode, Renderer, Scene, View, linear_from_srgb, srgb_from_linear};

use crate::support::*;

const ALBEDO: f32 = 0.1;

/// Clears one pixel to [`ALBEDO`] with an alpha of 0.4, multiplies it or renders over it, and returns it in linear light.
fn lit(gpu: &Gpu, scene: &Scene, format: TextureFormat, normal: Option<[u8; 4]>, renders: bool) -> Vec4 {
    let (device, queue) = gpu.device();
    let descriptor = |format, usage| wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    let target = device.create_texture(&descriptor(format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC));
    let normals = normal.map(|bytes| {
        let descriptor = descriptor(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
        device.create_texture_with_data(queue, &descriptor, Default::default(), &bytes).create_view(&Default::default())
    });
    let mut renderer = Renderer::new(device, format);
    let mut view = View::new(&renderer);
    view.set_normals(normals.as_ref());
    let mut encoder = device.create_command_encoder(&Default::default());
    let scene = with(scene, |settings| settings.picture.dither = false);
    let (camera, mut bake) = (Camera::new(uvec2(1, 1), Vec2::ZERO), Bake::default());
    // The first frame tells the bake that the host has normals.
    bake.update(&scene, &[camera]);
    renderer.prepare_baked(queue, &mut encoder, &mut view, &scene, &bake, &camera).unwrap();
    gpu.finish(std::mem::replace(&mut encoder, device.create_command_encoder(&Default::default())).finish()).unwrap();
    bake.update(&scene, &[camera]);
    renderer.prepare_baked(queue, &mut encoder, &mut view, &scene, &bake, &camera).unwrap();

    let grey = f64::from(if format == TextureFormat::Rgba8Unorm { srgb_from_linear(ALBEDO) } else { ALBEDO });
    let load = wgpu::LoadOp::Clear(wgpu::Color { r: grey, g: grey, b: grey, a: 0.4 });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        })],
        ..Default::default()
    });
    if renders {
        renderer.render(&view, &mut pass)
    } else {
        renderer.multiply(&view, &mut pass)
    }
    drop(pass);

    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 256, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        target.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
    gpu.finish(encoder.finish()).unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    Vec4::from(std::array::from_fn(|channel| match (format, channel) {
        (TextureFormat::Rgba16Float, _) => {
            half::f16::from_le_bytes([bytes[channel * 2], bytes[channel * 2 + 1]]).into()
        }
        (_, 3) => f32::from(bytes[3]) / 255.0,
        _ => linear_from_srgb(f32::from(bytes[channel]) / 255.0),
    }))
}

#[test]
fn multiplying_darkens_and_brightens_every_kind_of_target_and_keeps_its_alpha() {
    // A plain target multiplies encoded values, which the sRGB curve allows only roughly.
    let formats =
        [(TextureFormat::Rgba16Float, 0.5), (TextureFormat::Rgba8UnormSrgb, 2.0), (TextureFormat::Rgba8Unorm, 8.0)];
    for gpu in gpus() {
        for (format, levels) in formats {
            for light in [vec3(0.0, 0.5, 1.0), vec3(1.5, 3.0, 6.0), vec3(40.0, 1.0, 0.25)] {
                let found = lit(&gpu, &with(&Scene::default(), |s| s.ambient = light), format, None, false);
                let expected =
                    (light * ALBEDO).min(Vec3::splat(if format == TextureFormat::Rgba16Float { 9.0 } else { 1.0 }));
                let error = (found.truncate().map(srgb_from_linear) - expected.map(srgb_from_linear)).abs() * 255.0;
                assert!(error.max_element() <= levels, "{gpu} {format:?}: {found}, not {expected}");
                assert!((found.w - 0.4).abs() < 0.002, "{gpu} {format:?}: {found}");
            }
        }
    }
}

#[test]
fn a_hosts_normals_shade_both_ways_of_drawing() {
    // From the top of the screen, with a slope of 1 / sqrt(1.25).
    let scene = scene([Light::sun(90.0, 45.0)], []);
    let lean = 0.28 / 1.25f32.sqrt();
    let cases = [([128, 164, 250], 0.96 + lean), ([128, 92, 250], 0.96 - lean), ([164, 128, 250], 0.96), ([0; 3], 1.0)];
    for gpu in gpus() {
        for ([r, g, b], expected) in cases {
            for (renders, albedo) in [(false, ALBEDO), (true, 1.0)] {
                let found = lit(&gpu, &scene, TextureFormat::Rgba16Float, Some([r, g, b, 255]), renders).x / albedo;
                assert!((found - expected).abs() < 0.01, "{gpu} {r} {g} {b}: {found}, not {expected}");
            }
        }
    }
}

#[test]
fn baked_light_shades_a_hosts_normals_by_default() {
    let sun = Light { mode: LightMode::Baked, ..Light::sun(90.0, 45.0) };
    let scene = with(&scene([sun], []), |settings| settings.bake.bounces = 0);
    let expected = 0.96 + 0.28 / 1.25f32.sqrt();
    for gpu in gpus() {
        let actual = lit(&gpu, &scene, TextureFormat::Rgba16Float, Some([128, 164, 250, 255]), false).x / ALBEDO;
        assert!((actual - expected).abs() < 0.01, "{gpu}: {actual}, expected {expected}");
    }
}
