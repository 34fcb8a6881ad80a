//! Times each feature of a frame, small and large: `cargo bench --bench wide -- [NAME...]`
//!
//! Each case adds one feature to a lit room, so compare it with `room`. Something moves in every
//! case but `still`, which leaves nothing to be reused from the frame before.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use fastrand::Rng;
use umbra2d::glam::{UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use umbra2d::{
    Bake, Bloom, Bounds, Camera, Cone, Error, Headless, Image, Light, LightMode, LightShape, Material, Motion,
    Occluder, OccluderId, Orbit, Scene, Shape, Sprite, SpriteLighting, TileGrid,
};

const VIEW: UVec2 = uvec2(1280, 720);
const WARM_UP: u32 = 2;
/// A case ends after the most frames, or after `BUDGET` if it has the fewest.
const FRAMES: std::ops::RangeInclusive<usize> = 3..=15;
const BUDGET: Duration = Duration::from_secs(1);

/// Adds so much of a feature.
type Feature = fn(&mut Stage, u32) -> Result<(), Error>;

const CASES: &[(&str, &[u32], Feature)] = &[
    ("room", &[0], |_, _| Ok(())),
    ("still", &[0], still),
    ("suns", &[1, 4], suns),
    ("spots", &[8, 256], spots),
    ("line-lights", &[1, 16], |stage, count| area_lights(stage, count, LightShape::Line)),
    ("polygon-lights", &[1, 16], |stage, count| area_lights(stage, count, LightShape::Polygon)),
    ("crates", &[30, 2000], |stage, count| stage.add_crates(count, |_| {})),
    ("glass", &[30, 2000], |stage, count| stage.add_crates(count, |pane| pane.transmit = vec3(0.9, 0.3, 0.2))),
    ("circles", &[30, 2000], circles),
    ("lines", &[30, 2000], lines),
    ("concave", &[100, 10_000], concave),
    ("sprites", &[100, 50_000], |stage, count| sprites(stage, count, None, SpriteLighting::Lit)),
    ("normal-maps", &[100, 50_000], |stage, count| sprites(stage, count, Some(ball_normals()?), SpriteLighting::Lit)),
    ("probes", &[100, 10_000], probes),
    ("bloom", &[720, 2160], bloom),
    ("no-bloom", &[2160], |stage, rows| stage.enlarge(rows)),
    ("tile-edits", &[40, 1000], |stage, side| tile_edits(stage, side, false)),
    ("baked-tile-edits", &[40, 1000], |stage, side| tile_edits(stage, side, true)),
    ("zoomed-out", &[4, 20], |stage, times| zoomed_out(stage, times, LightMode::Realtime)),
    ("baked-zoomed-out", &[4, 20], |stage, times| zoomed_out(stage, times, LightMode::Mixed)),
    ("lights", &[100, 10_000], lights),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let names: Vec<_> = CASES.iter().map(|&(name, ..)| name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no case {unknown}; there are {}", names.join(", ")).into());
    }
    println!("{}: median milliseconds at {}x{}", Headless::new()?.adapter().name, VIEW.x, VIEW.y);
    println!(
        "case               size    first    frame      cpu  lights   wedges triangles draws layers target KB upload KB"
    );
    for &(name, sizes, feature) in CASES.iter().filter(|case| wanted.is_empty() || wanted.iter().any(|n| n == case.0)) {
        for &size in sizes {
            // A view keeps its largest shadow target, so each case gets its own.
            let mut headless = Headless::new()?;
            let mut stage = Stage::room()?;
            feature(&mut stage, size)?;
            let [first, frame, cpu] = stage.time(&mut headless)?.map(|time| time.as_secs_f64() * 1e3);
            let stats = headless.view().stats();
            println!(
                "{name:16} {size:6} {first:8.1} {frame:8.2} {cpu:8.3} {:7} {:8} {:9} {:5} {:6} {:9} {:9}",
                stats.lights,
                stats.wedges,
                stats.triangles,
                stats.draws,
                stats.shadow_layers,
                stats.shadow_bytes / 1000,
                stats.uploaded_bytes / 1000
            );
        }
    }
    Ok(())
}

/// A scene under construction, and how it is played.
struct Stage {
    scene: Scene,
    camera: Camera,
    random: Rng,
    seconds_per_frame: f64,
    /// A cell that is filled and cleared in turn.
    door: Option<(OccluderId, UVec2)>,
}

impl Stage {
    /// Four wide lights and thirty crates.
    fn room() -> Result<Self, Error> {
        let mut stage = Self {
            scene: Scene::default(),
            camera: Camera::new(VIEW, VIEW.as_vec2() / 2.0),
            random: Rng::with_seed(1),
            seconds_per_frame: 1.0 / 60.0,
            door: None,
        };
        stage.scene.edit_settings(|settings| settings.ambient = Vec3::splat(0.05))?;
        stage.add_lights(4, 500.0, |_, _| {})?;
        stage.add_crates(30, |_| {})?;
        Ok(stage)
    }

    /// The first frame's time, then the medians of whole frames and of their parts before the submit.
    fn time(&mut self, headless: &mut Headless) -> Result<[Duration; 3], Error> {
        let mut bake = Bake::default();
        let mut draw = |number: u32| -> Result<_, Error> {
            let start = Instant::now();
            self.scene.set_time(f64::from(number) * self.seconds_per_frame)?;
            if let Some((grid, cell)) = self.door {
                self.scene.set_tile(grid, cell, number.is_multiple_of(2))?;
            }
            let commands = headless.record(&self.scene, &mut bake, &self.camera)?;
            let cpu = start.elapsed();
            headless.finish(commands)?;
            Ok((start.elapsed(), cpu))
        };
        let first = draw(0)?.0;
        (1..WARM_UP).try_for_each(|number| draw(number).map(drop))?;
        let start = Instant::now();
        let frames = (0..*FRAMES.end()).take_while(|done| done < FRAMES.start() || start.elapsed() < BUDGET);
        let (whole, cpu) = frames.map(|done| draw(WARM_UP + done as u32)).collect::<Result<_, _>>()?;
        Ok([first, median(whole), median(cpu)])
    }

    fn point_in_view(&mut self) -> Vec2 {
        let area = self.camera.bounds();
        area.min + area.size() * vec2(self.random.f32(), self.random.f32())
    }

    fn wander(&mut self) -> Motion {
        let orbit = Orbit { radius: 10.0, period: 3.0 + 6.0 * self.random.f32(), phase: self.random.f32() };
        Motion { orbit: Some(orbit), ..Motion::default() }
    }

    /// Scatters moving lights with soft shadows. `change` also gets a random angle.
    fn add_lights(&mut self, count: u32, radius: f32, change: impl Fn(&mut Light, f32)) -> Result<(), Error> {
        for _ in 0..count {
            let mut light =
                Light { source_radius: 6.0, motion: self.wander(), ..Light::point(self.point_in_view(), radius) };
            change(&mut light, self.random.f32() * 360.0);
            self.scene.add_light(light)?;
        }
        Ok(())
    }

    /// Scatters moving squares that cover about a twentieth of the view.
    fn add_crates(&mut self, count: u32, change: impl Fn(&mut Occluder)) -> Result<(), Error> {
        let size = Vec2::splat(self.side_to_cover(0.05, count));
        for _ in 0..count {
            let (rotation, motion) = (self.random.f32() * 90.0, self.wander());
            let mut occluder =
                Occluder { rotation, motion, height: Some(40.0), ..Occluder::rect(self.point_in_view(), size) };
            change(&mut occluder);
            self.scene.add_occluder(occluder)?;
        }
        Ok(())
    }

    /// Scatters fixed torches and pillars.
    fn add_fixtures(&mut self, torches: u32, mode: LightMode) -> Result<(), Error> {
        self.add_lights(torches, 260.0, |torch, _| (torch.mode, torch.motion) = (mode, Motion::default()))?;
        self.add_crates(torches * 4, |pillar| (pillar.is_static, pillar.motion) = (true, Motion::default()))
    }

    /// The side of `count` squares whose areas add up to `share` of the view.
    fn side_to_cover(&self, share: f32, count: u32) -> f32 {
        (self.camera.bounds().size().element_product() * share / count as f32).sqrt()
    }

    /// Shows the same area with `rows` rows of pixels.
    fn enlarge(&mut self, rows: u32) -> Result<(), Error> {
        self.camera = Camera::framing(VIEW * rows / VIEW.y, self.camera.bounds());
        Ok(())
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn still(stage: &mut Stage, _: u32) -> Result<(), Error> {
    stage.seconds_per_frame = 0.0;
    Ok(())
}

fn suns(stage: &mut Stage, count: u32) -> Result<(), Error> {
    stage.add_lights(count, 1.0, |sun, direction| {
        let shape = LightShape::Sun { direction, elevation: 30.0, source_angle: 1.0 };
        *sun = Light { shape, ..Light::sun(direction, 30.0) };
    })
}

fn spots(stage: &mut Stage, count: u32) -> Result<(), Error> {
    stage.add_lights(count, 220.0, |spot, direction| spot.cone = Some(Cone::new(direction, 60.0)))
}

fn area_lights(stage: &mut Stage, count: u32, shape: fn(Vec<Vec2>) -> LightShape) -> Result<(), Error> {
    let points = Bounds::around(Vec2::ZERO, 30.0).corners();
    stage.add_lights(count, 220.0, |light, _| light.shape = shape(points.to_vec()))
}

fn circles(stage: &mut Stage, count: u32) -> Result<(), Error> {
    stage.add_crates(count, |disc| {
        let square = disc.shape.bounds();
        disc.shape = Shape::Circle { center: square.center(), radius: square.size().x / 2.0 };
    })
}

/// Three sides of each crate.
fn lines(stage: &mut Stage, count: u32) -> Result<(), Error> {
    stage.add_crates(count, |it| it.shape = Occluder::line(it.shape.bounds().corners()).shape)
}

/// A turning gear with a tooth for every two corners.
fn concave(stage: &mut Stage, corners: u32) -> Result<(), Error> {
    let corner = |index: u32| {
        let radius = if index.is_multiple_of(2) { 150.0 } else { 130.0 };
        stage.camera.center + Vec2::from_angle(TAU * index as f32 / corners as f32) * radius
    };
    let motion = Motion { spin: 20.0, ..Motion::default() };
    stage.scene.add_occluder(Occluder { motion, ..Occluder::polygon((0..corners).map(corner)) }).map(drop)
}

/// A 32-pixel picture from a function of -1 to 1 each way.
fn picture(pixel: impl Fn(Vec2) -> [u8; 4]) -> Result<Image, Error> {
    let points = (0..32 * 32).map(|index| (uvec2(index % 32, index / 32).as_vec2() + 0.5) / 16.0 - 1.0);
    Image::new(UVec2::splat(32), points.flat_map(pixel).collect::<Vec<_>>())
}

fn ball_normals() -> Result<Image, Error> {
    picture(|at| (vec3(at.x, -at.y, 0.7).normalize() * 127.0 + 128.0).extend(255.0).as_u8vec4().into())
}

/// Moving balls that cover the view about once.
fn sprites(stage: &mut Stage, count: u32, normal: Option<Image>, lighting: SpriteLighting) -> Result<(), Error> {
    let albedo = picture(|at| [200, 180, 160, if at.length() < 1.0 { 255 } else { 0 }])?;
    let material = stage.scene.add_material(Material { normal, ..Material::new(albedo) })?;
    let size = Vec2::splat(stage.side_to_cover(1.0, count));
    for _ in 0..count {
        let sprite =
            Sprite { lighting, motion: stage.wander(), ..Sprite::new(Some(material), stage.point_in_view(), size) };
        stage.scene.add_sprite(sprite)?;
    }
    Ok(())
}

fn probes(stage: &mut Stage, count: u32) -> Result<(), Error> {
    stage.add_fixtures(8, LightMode::Baked)?;
    stage.add_fixtures(8, LightMode::Mixed)?;
    sprites(stage, count, None, SpriteLighting::Probe)
}

fn bloom(stage: &mut Stage, rows: u32) -> Result<(), Error> {
    stage
        .scene
        .edit_settings(|settings| settings.picture.bloom = Some(Bloom { threshold: 0.5, ..Bloom::default() }))?;
    stage.enlarge(rows)
}

/// A square grid with a tenth of its cells solid, one of which changes in every frame.
fn tile_edits(stage: &mut Stage, side: u32, is_static: bool) -> Result<(), Error> {
    let (cells, tile) = (UVec2::splat(side), Vec2::splat(32.0));
    let origin = stage.camera.center - cells.as_vec2() * tile / 2.0;
    let grid = TileGrid::from_fn(origin, tile, cells, |_| stage.random.f32() < 0.1);
    let grid = stage.scene.add_occluder(Occluder { is_static, ..Occluder::new(Shape::Tiles(grid)) })?;
    stage.door = Some((grid, cells / 2));
    stage.add_fixtures(16, if is_static { LightMode::Mixed } else { LightMode::Realtime })
}

/// A level `times` as wide as the room, all in view.
fn zoomed_out(stage: &mut Stage, times: u32, mode: LightMode) -> Result<(), Error> {
    stage.camera.zoom /= times as f32;
    stage.add_fixtures(16 * times * times, mode)
}

/// Lights that cover the view about eight times, among 2,000 crates.
fn lights(stage: &mut Stage, count: u32) -> Result<(), Error> {
    let radius = stage.side_to_cover(8.0, count) / 2.0;
    stage.add_lights(count, radius, |light, _| light.source_radius = radius / 20.0)?;
    stage.add_crates(2000, |_| {})
}
