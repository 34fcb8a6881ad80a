//! Outlines traced from alpha.

use umbra2d::glam::{UVec2, Vec2, vec2};
use umbra2d::{AlphaTrace, Bounds, Image, Occluder, Scene, Shape};

fn picture(side: u32, mut is_solid: impl FnMut(Vec2) -> bool) -> Image {
    let centers = (0..side * side).map(|index| UVec2::new(index % side, index / side).as_vec2() + 0.5);
    let pixels: Vec<u8> = centers.flat_map(|center| [0, 0, 0, 255 * u8::from(is_solid(center))]).collect();
    Image::new(UVec2::splat(side), pixels).unwrap()
}

/// The edges that cast shadows, once the shape is in a scene.
fn edges(shape: Shape) -> Vec<[Vec2; 2]> {
    let (mut scene, mut edges) = (Scene::default(), Vec::new());
    scene.add_occluder(Occluder::new(shape)).unwrap();
    scene.outlines_in(Bounds::EVERYTHING, |_, chain| edges.extend(chain.windows(2).map(|edge| [edge[0], edge[1]])));
    edges
}

fn encloses(edges: &[[Vec2; 2]], point: Vec2) -> bool {
    let crosses = |[a, b]: &&[Vec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x
    };
    edges.iter().filter(crosses).count() % 2 == 1
}

#[test]
fn a_ring_keeps_its_hole_with_few_corners() {
    let middle = Vec2::splat(32.0);
    let ring = picture(64, |at| (16.0..28.0).contains(&at.distance(middle)));
    let shape = Shape::from_alpha(&ring, &AlphaTrace::default()).unwrap();
    let Shape::Polygon { outline, holes } = &shape else { panic!("not a polygon") };
    assert!(outline.len() <= 40 && holes.len() == 1, "{} corners, {} holes", outline.len(), holes.len());
    let edges = edges(shape);
    for degrees in 0..360 {
        let at = |radius: f32| encloses(&edges, middle + Vec2::from_angle((degrees as f32).to_radians()) * radius);
        assert_eq!([0.0, 14.0, 18.0, 26.0, 30.0].map(at), [false, false, true, true, false]);
    }
}

#[test]
fn with_no_tolerance_the_outline_is_the_pixels_border() {
    let mut random = fastrand::Rng::with_seed(30);
    for round in 0..60 {
        let density = 0.2 + 0.7 * random.f32();
        // The first has an island inside a hole.
        let nested = |at: Vec2| (at - 8.0).abs().max_element() as u32 % 4 < 2;
        let image = picture(16, |at| if round == 0 { nested(at) } else { random.f32() < density });
        let edges = edges(Shape::from_alpha(&image, &AlphaTrace { tolerance: 0.0, ..Default::default() }).unwrap());
        let is_solid = |x: u32, y: u32| x < 16 && y < 16 && image.pixel(UVec2::new(x, y))[3] > 0;
        let mut border = 0;
        for (x, y) in (0..256).map(|index| (index % 16, index / 16)) {
            assert_eq!(encloses(&edges, vec2(x as f32, y as f32) + 0.5), is_solid(x, y), "round {round}");
            let neighbours = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
            border += neighbours.iter().filter(|&&(u, v)| is_solid(x, y) && !is_solid(u, v)).count();
        }
        let length: f32 = edges.iter().map(|[a, b]| a.distance(*b)).sum();
        assert!((length - border as f32).abs() < 1e-2, "round {round}: {length} is not {border}");
    }
}

#[test]
fn thin_parts_survive_and_a_mirrored_area_mirrors() {
    let image = picture(8, |at| at.x < 1.0 || at == vec2(4.5, 4.5));
    let area = Some(Bounds::new(vec2(100.0, 0.0), vec2(-16.0, 16.0)));
    let edges = edges(Shape::from_alpha(&image, &AlphaTrace { area, tolerance: 3.0, ..Default::default() }).unwrap());
    assert_eq!([99.0, 95.0, 91.0, 85.0].map(|x| encloses(&edges, vec2(x, 9.0))), [true, false, true, false]);
}

#[test]
fn a_clear_or_noisy_picture_is_refused() {
    let cause = |image| Shape::from_alpha(&image, &AlphaTrace::default()).unwrap_err().to_string();
    assert!(cause(picture(4, |_| false)).contains("empty"));
    assert!(cause(picture(512, |at| at % 2.0 == Vec2::splat(0.5))).contains("corners"));
}
