//! Shared devices, short constructors and comparisons.
#![allow(dead_code, reason = "each test binary and feature set uses a part of this")]

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use umbra2d::glam::{IVec2, UVec2, Vec2, Vec3, uvec2, vec2};
use umbra2d::wgpu::Backends;
use umbra2d::{Bake, Camera, Content, Headless, Image, Layers, Light, Occluder, Scene, Settings, Stats, limits};

/// The size of most pictures.
pub(crate) const SIZE: UVec2 = uvec2(160, 120);

/// The back ends that tests draw with.
pub(crate) const BACKENDS: &[Backends] =
    if cfg!(target_os = "linux") { &[Backends::VULKAN, Backends::GL] } else { &[Backends::PRIMARY] };

/// A device of its own. wgpu panics on validation errors, which fails the test that caused them.
pub(crate) fn open(backend: Backends) -> Headless {
    Headless::with_backends(backend).unwrap_or_else(|error| {
        panic!(
            "the tests need {backend:?}: {error}\nOn Debian or Ubuntu run `./dev test`, or \
             `apt-get install mesa-vulkan-drivers libvulkan1 libegl1 libgles2 libgl1-mesa-dri`."
        )
    })
}

/// Sole use of one of the shared devices.
pub(crate) struct Gpu(MutexGuard<'static, Option<Headless>>);

/// The shared device of each back end in turn: `for mut gpu in gpus() { … }`. Hold one at a time.
pub(crate) fn gpus() -> impl Iterator<Item = Gpu> {
    static SHARED: LazyLock<Vec<Mutex<Option<Headless>>>> =
        LazyLock::new(|| BACKENDS.iter().map(|_| Mutex::default()).collect());
    SHARED.iter().zip(BACKENDS).map(|(slot, &backend)| {
        let mut guard = slot.lock().unwrap_or_else(PoisonError::into_inner);
        guard.get_or_insert_with(|| open(backend));
        Gpu(guard)
    })
}

/// The first back end's shared device, for what cannot differ between them.
pub(crate) fn gpu() -> Gpu {
    gpus().next().unwrap()
}

impl std::ops::Deref for Gpu {
    type Target = Headless;

    fn deref(&self) -> &Headless {
        self.0.as_ref().unwrap()
    }
}

impl std::ops::DerefMut for Gpu {
    fn deref_mut(&mut self) -> &mut Headless {
        self.0.as_mut().unwrap()
    }
}

impl std::fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.adapter().backend)
    }
}

impl Gpu {
    /// One frame with a fresh bake.
    pub(crate) fn draw(&mut self, scene: &Scene, camera: &Camera, content: Content) -> Image {
        self.render(scene, &mut Bake::default(), camera, content).unwrap()
    }

    /// The `light` view: linear, so a byte is 255 L.
    pub(crate) fn light(&mut self, scene: &Scene, camera: &Camera) -> Image {
        self.draw(scene, camera, Content::Light)
    }

    /// The `final` view.
    pub(crate) fn picture(&mut self, scene: &Scene, camera: &Camera) -> Image {
        self.draw(scene, camera, Content::Final)
    }

    /// The work of the last frame.
    pub(crate) fn stats(&mut self) -> Stats {
        self.view().stats()
    }
}

/// Shows the world from (0, 0) to [`SIZE`], so pixel (i, j) is the point (i + 0.5, j + 0.5).
pub(crate) fn camera() -> Camera {
    Camera::new(SIZE, SIZE.as_vec2() / 2.0)
}

pub(crate) fn scene(lights: impl IntoIterator<Item = Light>, occluders: impl IntoIterator<Item = Occluder>) -> Scene {
    let mut scene = Scene::default();
    for light in lights {
        scene.add_light(light).unwrap();
    }
    for occluder in occluders {
        scene.add_occluder(occluder).unwrap();
    }
    scene
}

/// A copy of `scene` with other settings.
pub(crate) fn with(scene: &Scene, change: impl FnOnce(&mut Settings)) -> Scene {
    let mut scene = scene.clone();
    scene.edit_settings(change).unwrap();
    scene
}

/// A copy of `scene` with two wide lights too faint to show. Among them, a few plain lights are drawn in octets.
pub(crate) fn in_company(scene: &Scene, camera: &Camera) -> Scene {
    let mut scene = scene.clone();
    let light = Light::point(camera.center, camera.bounds().size().length().min(limits::COORDINATE));
    for _ in 0..2 {
        scene.add_light(Light { intensity: 1e-12, layers: Layers::NONE, ..light.clone() }).unwrap();
    }
    scene
}

pub(crate) fn lamp(x: f32, y: f32, radius: f32) -> Light {
    Light::point(vec2(x, y), radius)
}

pub(crate) fn rect(x: f32, y: f32, width: f32, height: f32) -> Occluder {
    Occluder::rect(vec2(x, y), vec2(width, height))
}

pub(crate) fn points(points: &[[i32; 2]]) -> Vec<Vec2> {
    points.iter().map(|&point| IVec2::from(point).as_vec2()).collect()
}

pub(crate) fn fixed(occluder: Occluder) -> Occluder {
    Occluder { is_static: true, ..occluder }
}

/// The pixels of a picture of this size, in rows.
pub(crate) fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

pub(crate) fn paint(size: UVec2, color: impl FnMut(UVec2) -> [u8; 4]) -> Image {
    Image::new(size, pixels(size).flat_map(color).collect::<Vec<_>>()).unwrap()
}

pub(crate) fn crop(image: &Image, corner: UVec2, size: UVec2) -> Image {
    paint(size, |at| image.pixel(corner + at))
}

/// A pixel's bytes over 255.
pub(crate) fn value(image: &Image, x: u32, y: u32) -> Vec3 {
    let [r, g, b, _] = image.pixel(uvec2(x, y));
    Vec3::from([r, g, b].map(f32::from)) / 255.0
}

/// Fails unless a pixel is within `levels` of 255 times `expected`.
#[track_caller]
pub(crate) fn assert_value(image: &Image, [x, y]: [u32; 2], expected: Vec3, levels: f32, what: &str) {
    let found = value(image, x, y);
    assert!(found.abs_diff_eq(expected, levels / 255.0), "{what}: ({x}, {y}) is {found}, not {expected}");
}

/// Fails unless there are pixels whose world points are `inside`, and all of them are exactly black.
#[track_caller]
pub(crate) fn assert_dark(image: &Image, camera: &Camera, what: &str, inside: impl Fn(Vec2) -> bool) {
    let is_inside = |at: UVec2| inside(camera.world_from_pixel(at.as_vec2() + 0.5));
    assert!(pixels(image.size()).any(is_inside), "{what}: the dark area is out of view");
    let lit: Vec<_> = pixels(image.size()).filter(|&at| is_inside(at) && image.pixel(at)[..3] != [0; 3]).collect();
    if let Some(&first) = lit.first() {
        let expected = paint(image.size(), |at| if is_inside(at) { [0, 0, 0, 255] } else { image.pixel(at) });
        let path = keep_failure(&test_name(), &expected, image);
        panic!("{what}: light leaks to {} pixels, such as {first} = {:?}; see {path:?}", lit.len(), image.pixel(first));
    }
}

/// How far two pictures may differ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    /// In any channel, out of 255.
    pub levels: u8,
    /// How many pixels may differ by more.
    pub outliers: usize,
}

impl Tolerance {
    pub(crate) const EXACT: Self = Self { levels: 0, outliers: 0 };
    /// Sums in half floats depend on their order.
    pub(crate) const ROUNDING: Self = Self { levels: 1, outliers: 0 };
    /// Moved geometry also rounds differently: in 8-bit coverage, and where a hard edge meets a pixel's centre.
    pub(crate) const MOVED: Self = Self { levels: 3, outliers: 12 };

    /// What is wrong with `actual`, if it is further from `expected` than this.
    pub(crate) fn check(self, expected: &Image, actual: &Image) -> Result<(), String> {
        if expected.size() != actual.size() {
            return Err(format!("the size is {}, not {}", actual.size(), expected.size()));
        }
        let error = |&at: &UVec2| distance(expected.pixel(at), actual.pixel(at));
        let outliers: Vec<_> = pixels(actual.size()).filter(|at| error(at) > self.levels).collect();
        let Some(worst) = outliers.iter().copied().max_by_key(error).filter(|_| outliers.len() > self.outliers) else {
            return Ok(());
        };
        let (count, found, wanted) = (outliers.len(), actual.pixel(worst), expected.pixel(worst));
        Err(format!("{count} pixels are outside {self:?}; {worst} is {found:?}, not {wanted:?}"))
    }
}

/// The largest difference in any channel.
pub(crate) fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max)
}

#[track_caller]
pub(crate) fn assert_same(expected: &Image, actual: &Image, tolerance: Tolerance, what: &str) {
    if let Err(fault) = tolerance.check(expected, actual) {
        panic!("{what}: {fault}; see {:?}", keep_failure(&test_name(), expected, actual));
    }
}

pub(crate) fn test_name() -> String {
    std::thread::current().name().unwrap_or("test").to_owned()
}

/// Writes expected, difference and actual side by side. Red is too bright and blue too dark.
pub(crate) fn keep_failure(name: &str, expected: &Image, actual: &Image) -> PathBuf {
    let size = expected.size().max(actual.size());
    let sheet = paint(size * uvec2(3, 1), |at| {
        let (panel, at) = (at.x / size.x, at.with_x(at.x % size.x));
        let (expected, actual) = (expected.pixel(at), actual.pixel(at));
        let excess = |a: [u8; 4], b: [u8; 4]| (0..4).map(|c| a[c].saturating_sub(b[c])).fold(0, u8::max);
        let difference = [excess(actual, expected).saturating_mul(16), 24, excess(expected, actual).saturating_mul(16)];
        let [r, g, b, _] = [expected, [difference[0], difference[1], difference[2], 0], actual][panel as usize];
        [r, g, b, 255]
    });
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("failures");
    let path = folder.join(name.replace("::", "-").replace('/', "-") + ".png");
    std::fs::create_dir_all(folder).unwrap();
    image::save_buffer(&path, sheet.pixels(), sheet.size().x, sheet.size().y, image::ColorType::Rgba8).unwrap();
    path
}
