use umbra2d::files::Loaded;
use umbra2d::glam::{Vec2, vec2};
use umbra2d::{Layers, Occluder, Scene};

use super::collision::slide;
use super::{Game, Input, SHOWCASES, hero, load};

fn scene_of(occluders: impl IntoIterator<Item = Occluder>) -> Scene {
    let mut scene = Scene::default();
    for occluder in occluders {
        scene.add_occluder(occluder).unwrap();
    }
    scene
}

#[test]
fn a_disc_slides_along_each_side_of_a_box() {
    let scene = scene_of([Occluder::rect(Vec2::splat(-100.0), Vec2::splat(200.0))]);
    for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let end = slide(&scene, Layers::ALL, 10.0, side * 130.0, side.perp() * 40.0 - side * 60.0);
        assert!(end.distance(side * 110.0 + side.perp() * 40.0) < 0.01, "{end}");
    }
}

#[test]
fn a_long_step_does_not_cross_a_thin_wall() {
    let scene = scene_of([Occluder::line([vec2(50.0, -99.0), vec2(50.0, 99.0)])]);
    assert!(slide(&scene, Layers::ALL, 10.0, Vec2::ZERO, vec2(900.0, 0.0)).distance(vec2(40.0, 0.0)) < 0.01);
}

#[test]
fn a_disc_stops_in_a_corner_and_passes_other_layers() {
    let scene = scene_of([Occluder::line([vec2(50.0, -99.0), vec2(50.0, 50.0), vec2(-99.0, 50.0)])]);
    let end = |solid| slide(&scene, solid, 10.0, Vec2::ZERO, vec2(200.0, 120.0));
    assert!(end(Layers::ALL).distance(vec2(40.0, 40.0)) < 0.01);
    assert!(end(Layers::of([1])).distance(vec2(200.0, 120.0)) < 0.01);
}

#[test]
fn a_disc_does_not_squeeze_through_a_narrow_gap() {
    let scene =
        scene_of([Occluder::line([vec2(-99.0, 12.0), vec2(300.0, 12.0)]), Occluder::circle(vec2(60.0, -20.0), 26.0)]);
    let end = slide(&scene, Layers::ALL, 10.0, Vec2::ZERO, vec2(200.0, 0.0));
    assert!(end.x < 40.0 && end.y < 5.0, "{end}");
}

struct Abbey {
    loaded: Loaded,
    game: Game,
}

impl Abbey {
    fn new() -> Self {
        let mut loaded = load(&SHOWCASES[0]).unwrap();
        Self { game: Game::start(&SHOWCASES[0], &mut loaded).unwrap(), loaded }
    }

    fn play(&mut self, input: Input, seconds: f32) {
        self.game.step(&mut self.loaded.scene, input, seconds).unwrap();
    }

    fn hero(&self) -> Vec2 {
        self.loaded.scene.sprite(self.loaded.sprite_named("hero").unwrap()).unwrap().position
    }

    fn walk_through(&mut self, places: &[Vec2]) {
        for &place in places {
            for _ in 0..400 {
                let seconds = (self.hero().distance(place) / hero::SPEED).min(1.0 / 30.0);
                self.play(Input { walk: (place - self.hero()).normalize_or_zero(), act: false }, seconds);
            }
            assert!(self.hero().distance(place) < 1.0, "stuck at {} on the way to {place}", self.hero());
        }
    }

    fn night(&self) -> f32 {
        self.loaded.scene.variant_weights().map(|(index, weight)| index as f32 * weight).sum()
    }
}

#[test]
fn a_door_opens_for_the_hero_and_shuts_behind() {
    let mut abbey = Abbey::new();
    let is_open = |abbey: &Abbey| abbey.loaded.scene.sees(vec2(1260.0, 460.0), vec2(1460.0, 460.0), Layers::of([5]));
    assert!(!is_open(&abbey));
    abbey.walk_through(&[
        vec2(700.0, 452.0),
        vec2(1000.0, 452.0),
        vec2(1066.0, 500.0),
        vec2(1140.0, 460.0),
        vec2(1400.0, 460.0),
    ]);
    assert!(is_open(&abbey));
    abbey.walk_through(&[vec2(1600.0, 460.0)]);
    assert!(!is_open(&abbey));
    abbey.walk_through(&[vec2(1200.0, 460.0)]);
}

#[test]
fn the_hero_walks_out_to_the_fountain_and_back() {
    Abbey::new().walk_through(&[vec2(560.0, 460.0), vec2(340.0, 460.0), vec2(700.0, 460.0)]);
}

#[test]
fn a_wandering_hero_stays_on_the_floor_with_shadow_and_lantern() {
    let mut abbey = Abbey::new();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (walk, seconds) = (Vec2::from_angle(rng.f32() * std::f32::consts::TAU), rng.f32().powi(3) * 2.0);
        abbey.play(Input { walk, act: false }, seconds);
        let (hero, Loaded { scene, .. }) = (abbey.hero(), &abbey.loaded);
        assert!(hero.cmpgt(vec2(16.0, 192.0)).all() && hero.cmplt(vec2(2024.0, 704.0)).all(), "{hero}");
        let shadow = scene.occluder(abbey.loaded.occluder_named("hero").unwrap()).unwrap();
        assert!((shadow.shape.bounds().center() + shadow.offset).distance(hero) < 0.01);
        assert!(
            scene.light(abbey.loaded.light_named("lantern").unwrap()).unwrap().position.distance(hero) < hero::RADIUS
        );
    }
}

#[test]
fn the_action_key_fades_to_night_and_back() {
    let mut abbey = Abbey::new();
    let (press, wait) = (Input { act: true, ..Input::default() }, Input::default());
    for (input, seconds, night) in
        [(wait, 9.0, 0.0), (press, 1.0, 0.4), (wait, 9.0, 1.0), (press, 0.5, 0.8), (press, 9.0, 1.0)]
    {
        abbey.play(input, seconds);
        assert!((abbey.night() - night).abs() < 1e-5, "{} is not {night}", abbey.night());
    }
}

#[test]
fn every_showcase_loads_with_its_lights() {
    for showcase in SHOWCASES {
        let lights = load(showcase).unwrap().scene.lights().len();
        assert!(lights > showcase.fireflies as usize, "{} has {lights} lights", showcase.title);
    }
}
