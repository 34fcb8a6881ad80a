//! The lighting model by plain ray casting, in double precision.
//!
//! It reads a scene's public fields and shares no code with the renderer, the bake or the queries.
//! It has no sprites, bounce light, cookies, flicker or painted lightmaps.
#![allow(dead_code, reason = "each test binary uses a part of this")]

mod emitter_fit;

use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use umbra2d::glam::{DVec2, DVec3, IVec2, UVec2, Vec2, dvec2};
use umbra2d::{Camera, Falloff, Image, Light, LightMode, LightShape, Motion, Occluder, Scene, ShadowMode, Shape};

use emitter_fit::{distance_to_edge, fit_emitter};

/// Points along a line light, and across a polygon light's bounds.
const AREA_POINTS: usize = 48;
const AREA_GRID: u32 = 10;
/// The sides of the polygon that the model takes for a round shape, and of one that stands in for a true circle.
const MODEL_SIDES: usize = 64;
const CIRCLE_SIDES: usize = 360;

/// A scene at its current time, as one camera sees it.
pub(crate) struct Reference<'a> {
    scene: &'a Scene,
    focus: DVec2,
    bodies: Vec<Body<'a>>,
    /// Each light with the points that it shines from, and the bodies within its reach.
    lights: Vec<(&'a Light, Vec<DVec2>, Vec<usize>)>,
    /// What `fit_between_walls` has returned.
    fitted: RefCell<HashMap<EmitterAmongWalls, (DVec2, f64)>>,
}

/// The bits of an emitter's position and radius, and the bodies near it.
type EmitterAmongWalls = ([u64; 3], Vec<usize>);

/// How far a picture is from the reference, in steps of 1/255.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Errors {
    pub mean: f64,
    pub p99: f64,
    pub worst: f64,
    /// The most by which the picture is brighter where the reference has ambient light alone.
    pub leak: f64,
}

struct Body<'a> {
    occluder: &'a Occluder,
    /// The outline's edges, then each hole's.
    rings: Vec<Vec<[DVec2; 2]>>,
    /// The same for a circle that is clear of the emitter, which is exact. Empty for other shapes.
    circle: Vec<Vec<[DVec2; 2]>>,
    /// Stops only the light that comes from an edge's right-hand side.
    one_way: bool,
    center: DVec2,
    radius: f64,
}

impl<'a> Reference<'a> {
    pub(crate) fn new(scene: &'a Scene, camera: &Camera) -> Self {
        let casts = |occluder: &&Occluder| occluder.visible && scene.settings().shadows.layers.contains(occluder.layer);
        let occluders = scene.occluders().map(|(_, occluder)| occluder).filter(casts);
        let bodies: Vec<_> = occluders.map(|occluder| Body::new(occluder, scene.time())).collect();
        let in_view = |light: &&Light| light.bounds(scene.time()).overlaps(camera.bounds());
        let lights =
            scene.lights().map(|(_, light)| light).filter(|light| light.visible).filter(in_view).map(|light| {
                let (sources, reach) =
                    (sources(light, scene.time()), f64::from(light.radius + 3.0 * light.source_radius));
                let is_near =
                    |body: &Body| sources.iter().any(|source| source.distance(body.center) < reach + body.radius);
                let blocks =
                    |body: &Body| light.layers.contains(body.occluder.layer) && (light.is_sun() || is_near(body));
                let near = (0..bodies.len()).filter(|&index| blocks(&bodies[index])).collect();
                (light, sources, near)
            });
        Self {
            scene,
            focus: camera.focus.unwrap_or(camera.center).as_dvec2(),
            lights: lights.collect(),
            bodies,
            fitted: RefCell::default(),
        }
    }

    /// What the `light` view should hold.
    pub(crate) fn image(&self, camera: &Camera) -> Image {
        let points = (0..camera.size.y).flat_map(|y| (0..camera.size.x).map(move |x| world_point(camera, x, y)));
        let bytes = |point| (self.light_at(point).min(DVec3::ONE).extend(1.0) * 255.0).round().as_u8vec4().to_array();
        Image::new(camera.size, points.flat_map(bytes).collect::<Vec<_>>()).unwrap()
    }

    /// Whether `point` is outside every occluder and at least `margin` from all of them.
    pub(crate) fn is_open_floor(&self, point: DVec2, margin: f64) -> bool {
        let is_near = |edge| distance_to_edge(point, edge) < margin;
        let mut near = self.bodies.iter().filter(|body| body.center.distance(point) < body.radius + margin);
        near.all(|body| !body.holds(point) && !body.rings.iter().flatten().any(is_near))
    }

    /// Compares the `light` view on open floor, at every `stride`th pixel each way.
    pub(crate) fn errors(&self, image: &Image, camera: &Camera, stride: usize, margin: f64) -> Errors {
        let (mut errors, mut leak) = (Vec::new(), 0.0f64);
        let ambient = self.scene.ambient().as_dvec3();
        for (x, y) in
            (0..camera.size.y).step_by(stride).flat_map(|y| (0..camera.size.x).step_by(stride).map(move |x| (x, y)))
        {
            let point = world_point(camera, x, y);
            if self.is_open_floor(point, margin) {
                let [r, g, b, _] = image.pixel((x, y).into()).map(f64::from);
                let expected = self.light_at(point);
                let difference = DVec3::new(r, g, b) - (expected.min(DVec3::ONE) * 255.0).round();
                errors.push(difference.abs().max_element());
                leak = leak.max(if expected == ambient { difference.max_element() } else { 0.0 });
            }
        }
        errors.sort_by(f64::total_cmp);
        let at = |share: f64| errors.get(((errors.len().max(1) - 1) as f64 * share) as usize).copied().unwrap_or(0.0);
        Errors { mean: errors.iter().sum::<f64>() / errors.len().max(1) as f64, p99: at(0.99), worst: at(1.0), leak }
    }

    /// L at `point`.
    pub(crate) fn light_at(&self, point: DVec2) -> DVec3 {
        self.ambient() + self.lights().map(|(index, _)| self.compute_light(index, point, Some(point))).sum::<DVec3>()
    }

    pub(crate) fn ambient(&self) -> DVec3 {
        let settings = self.scene.settings();
        let own = |variant: usize| settings.variants.get(variant).and_then(|variant| variant.ambient);
        let share = |(variant, weight)| own(variant).unwrap_or(settings.ambient).as_dvec3() * f64::from(weight);
        self.scene.variant_weights().map(share).sum()
    }

    /// The lights on the floor, each after its index.
    pub(crate) fn lights(&self) -> impl Iterator<Item = (usize, &'a Light)> {
        self.lights.iter().map(|&(light, ..)| light).enumerate().filter(|(_, light)| light.hits.contains(0))
    }

    /// What the light with this `index` adds at `point`, if its mask is read at `masked`. With `None`, baked shadows hide all of it.
    pub(crate) fn compute_light(&self, index: usize, point: DVec2, masked: Option<DVec2>) -> DVec3 {
        let (shadows, (light, sources, near)) = (self.scene.settings().shadows, &self.lights[index]);
        let g = shadows.distance.map_or(1.0, |distance| {
            ((1.0 - point.distance(self.focus) / f64::from(distance)) / f64::from(shadows.fade)).clamp(0.0, 1.0)
        });
        let weights = self.scene.variant_weights();
        let weight: f32 = weights.filter(|it| light.variants.contains(it.0 as u8)).map(|it| it.1).sum();
        let direct: DVec3 = sources.iter().map(|&source| self.direct(light, source, near, (point, masked), g)).sum();
        direct * (light.color * light.intensity * weight).as_dvec3() / sources.len() as f64
    }

    /// Whether an opaque, baked occluder of the light with this `index` has an edge within `margin` of `point`.
    pub(crate) fn is_near_baked_edge(&self, index: usize, point: DVec2, margin: f64) -> bool {
        let bodies = self.lights[index].2.iter().map(|&body| &self.bodies[body]);
        let mut edges = bodies
            .filter(|it| it.occluder.is_baked() && !it.occluder.is_glass())
            .flat_map(|it| it.rings.iter().flatten());
        edges.any(|edge| distance_to_edge(point, edge) < margin)
    }

    /// The centre and the radius of the emitter at `source`, among the `casting` bodies.
    fn fit_between_walls(&self, light: &Light, source: DVec2, casting: impl Iterator<Item = usize>) -> (DVec2, f64) {
        let radius = f64::from(light.source_radius);
        let is_wall = |body: &Body| {
            let is_tall = body.occluder.height.zip(light.height).is_none_or(|(top, lamp)| top >= lamp);
            is_tall && !body.occluder.is_glass() && body.center.distance(source) < body.radius + 3.0 * radius
        };
        let near: Vec<usize> = casting.filter(|&index| radius > 0.0 && is_wall(&self.bodies[index])).collect();
        if near.is_empty() || light.is_sun() {
            return (source, radius);
        }
        let key = ([source.x, source.y, radius].map(f64::to_bits), near.clone());
        *self.fitted.borrow_mut().entry(key).or_insert_with(|| {
            let walls: Vec<_> = near.iter().flat_map(|&index| self.bodies[index].list_walls()).collect();
            fit_emitter(source, radius, &walls)
        })
    }

    /// Falloff times V.
    fn direct(
        &self,
        light: &Light,
        source: DVec2,
        near: &[usize],
        (point, masked): (DVec2, Option<DVec2>),
        g: f64,
    ) -> DVec3 {
        let turn = f64::from(light.motion.spin) * self.scene.time();
        let factor = attenuation(light, point - source, turn);
        if factor == 0.0 {
            return DVec3::ZERO;
        }
        let see = |point: DVec2, casts: &dyn Fn(&Occluder) -> bool| {
            let casting = || near.iter().copied().filter(|&index| casts(self.bodies[index].occluder));
            let beam = Beam::new(light, self.fit_between_walls(light, source, casting()), point, turn);
            beam.visibility(casting().map(|index| &self.bodies[index]))
        };
        let live =
            |casts: &dyn Fn(&Occluder) -> bool| see(point, &|it| self.scene.settings().shadows.enabled && casts(it));
        let faded = |r: DVec3| DVec3::ONE.lerp(r, g);
        // A mask holds only opaque occluders, and the tint of glass multiplies it.
        let tint = || live(&|it| it.is_glass());
        let unmixed = || live(&|_| true);
        let b = || masked.map_or(DVec3::ZERO, |masked| see(masked, &|it| it.is_baked() && !it.is_glass()));
        let moving = || faded(live(&|it| !it.is_baked() && !it.is_glass()));
        let left = match (light.effective_mode(), self.scene.settings().shadows.mode) {
            (LightMode::Baked, _) => masked.map_or(DVec3::ZERO, |_| see(point, &Occluder::is_baked)),
            (LightMode::Realtime, _) | (_, ShadowMode::Realtime) if light.fade_out => faded(unmixed()),
            (LightMode::Realtime, _) | (_, ShadowMode::Realtime) => unmixed(),
            _ if !self.scene.settings().shadows.enabled => b(),
            (_, ShadowMode::DistanceShadowmask) => (b() * tint()).lerp(unmixed(), g),
            (_, ShadowMode::Shadowmask) => b().min(moving()) * tint(),
            (_, ShadowMode::Subtractive) => b() * moving() * tint(),
        };
        DVec3::ONE.lerp(left, light.shadow_strength.into()) * factor
    }
}

/// The world point that a pixel shows.
pub(crate) fn world_point(camera: &Camera, x: u32, y: u32) -> DVec2 {
    let offset = dvec2(x.into(), y.into()) + 0.5 - camera.size.as_dvec2() / 2.0;
    let offset = offset * dvec2(1.0, if camera.y_up { -1.0 } else { 1.0 });
    camera.center.as_dvec2() + heading(camera.rotation.into()).rotate(offset) / f64::from(camera.zoom)
}

fn heading(degrees: f64) -> DVec2 {
    DVec2::from_angle(degrees.to_radians())
}

fn attenuation(light: &Light, offset: DVec2, turn: f64) -> f64 {
    if light.is_sun() {
        return 1.0;
    }
    let x = offset.length() / f64::from(light.radius);
    let falloff = match light.falloff {
        _ if x >= 1.0 => return 0.0,
        Falloff::Quadratic => (1.0 - x).powi(2),
        Falloff::Linear => 1.0 - x,
        Falloff::Smooth => (1.0 - x * x).powi(2),
        Falloff::InverseSquare => (1.0 - x * x).powi(2) / (1.0 + 25.0 * x * x),
        Falloff::Constant => 1.0,
    };
    let Some(cone) = light.cone else { return falloff };
    let axis = heading(f64::from(cone.direction) + turn);
    let share = axis.perp_dot(offset).atan2(axis.dot(offset)).abs().to_degrees() / f64::from(cone.angle / 2.0);
    let t = ((1.0 - share) / f64::from(cone.softness).max(1e-12)).clamp(0.0, 1.0);
    falloff * t * t * (3.0 - 2.0 * t)
}

/// Points that are spread evenly over a light.
fn sources(light: &Light, time: f64) -> Vec<DVec2> {
    let offsets = match &light.shape {
        LightShape::Point | LightShape::Sun { .. } => vec![DVec2::ZERO],
        LightShape::Line(points) => {
            (0..AREA_POINTS).map(|index| along(points, (index as f64 + 0.5) / AREA_POINTS as f64)).collect()
        }
        LightShape::Polygon(corners) => {
            let corners = doubles(corners);
            let (min, max) = extent(corners.iter().copied());
            let grid = (0..AREA_GRID.pow(2)).map(|index| UVec2::new(index % AREA_GRID, index / AREA_GRID));
            let grid = grid.map(|cell| min + (max - min) * (cell.as_dvec2() + 0.5) / f64::from(AREA_GRID));
            grid.filter(|&point| winds_round(&ring(&corners), point)).collect()
        }
    };
    let center = light.position.as_dvec2() + offset(&light.motion, time);
    offsets.into_iter().map(|part| center + heading(f64::from(light.motion.spin) * time).rotate(part)).collect()
}

/// The rays from one point of the floor to an emitter. Ray `u`, from -1 to 1, leads along `middle + u * side`.
struct Beam {
    point: DVec2,
    middle: DVec2,
    side: DVec2,
    /// Rays end after this many times their vector, and rise by `rise` in each.
    end: f64,
    rise: Option<f64>,
}

impl Beam {
    fn new(light: &Light, (source, radius): (DVec2, f64), point: DVec2, turn: f64) -> Self {
        if let LightShape::Sun { direction, elevation, source_angle } = light.shape {
            let tangent = |degrees: f32| f64::from(degrees).to_radians().tan();
            let middle = -heading(f64::from(direction) + turn);
            let side = middle.perp() * tangent(source_angle);
            return Self { point, middle, side, end: f64::INFINITY, rise: Some(tangent(elevation)) };
        }
        let middle = source - point;
        let side = middle.normalize_or_zero().perp() * radius;
        Self { point, middle, side, end: 1.0, rise: light.height.map(f64::from) }
    }

    /// The mean over the emitter of what `bodies` let through.
    fn visibility<'a>(&self, bodies: impl Iterator<Item = &'a Body<'a>>) -> DVec3 {
        // The intervals of u that each body stops, with its transmittance. Those of one body do not overlap.
        let mut stopped: Vec<([f64; 2], DVec3)> = Vec::new();
        for body in bodies.filter(|body| self.may_touch(body)) {
            let is_clear = self.end > 1.0
                || body.center.distance(self.point + self.middle) > 1.002 * body.radius / 1.001 + self.side.length();
            let rings = if is_clear && !body.circle.is_empty() { &body.circle } else { &body.rings };
            let holds = body.holds_within(rings, self.point);
            let mut intervals = Vec::new();
            // A grid's walls shade one another. Any other solid spares its inside unless it is told not to.
            if holds && body.occluder.self_shadow {
                intervals.push([-1.0, 1.0]);
            } else if !holds || matches!(body.occluder.shape, Shape::Tiles(_)) {
                let top =
                    body.occluder.height.zip(self.rise).map_or(f64::INFINITY, |(top, rise)| f64::from(top) / rise);
                for edge in rings.iter().flatten().filter(|edge| self.may_cross(edge)) {
                    self.find_stopped_rays(edge, body.one_way, self.end.min(top), &mut intervals);
                }
            }
            intervals.sort_by(|a, b| a[0].total_cmp(&b[0]));
            intervals.dedup_by(|next, kept| {
                let overlaps = next[0] <= kept[1];
                kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
                overlaps
            });
            if intervals == [[-1.0, 1.0]] && !body.occluder.is_glass() {
                return DVec3::ZERO;
            }
            stopped.extend(intervals.into_iter().map(|interval| (interval, body.occluder.transmit.as_dvec3())));
        }
        let mut cuts: Vec<_> = stopped.iter().flat_map(|(interval, _)| *interval).chain([-1.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        let pass_between = |&[from, to]: &[f64; 2]| {
            let crossed = stopped.iter().filter(|(interval, _)| interval[0] <= from && to <= interval[1]);
            crossed.map(|(_, transmit)| transmit).product::<DVec3>() * (to - from) / 2.0
        };
        cuts.array_windows().map(pass_between).sum()
    }

    /// Adds the intervals of u in which rays meet `edge` within `limit` times their vector.
    ///
    /// That can change only where a ray passes an end of the edge or meets it at the limit, so one ray
    /// is cast between each two of those.
    fn find_stopped_rays(&self, edge: &[DVec2; 2], one_way: bool, limit: f64, intervals: &mut Vec<[f64; 2]>) {
        let [a, b] = edge.map(|end| end - self.point);
        let aim_at = |end: DVec2| -self.middle.perp_dot(end) / self.side.perp_dot(end);
        let at_limit = ((b - a).perp_dot(a) / limit - (b - a).perp_dot(self.middle)) / (b - a).perp_dot(self.side);
        let mut cuts =
            [-1.0, aim_at(a), aim_at(b), at_limit, 1.0].map(|u| if u.abs() < 1.0 { u } else { u.signum().max(-1.0) });
        cuts.sort_by(f64::total_cmp);
        let is_stopped = |&[from, to]: &[f64; 2]| {
            let ray = self.middle + self.side * from.midpoint(to);
            from < to && crossing(self.point, ray, edge, one_way).is_some_and(|t| t <= limit)
        };
        intervals.extend(cuts.array_windows().copied().filter(is_stopped));
    }

    fn may_touch(&self, body: &Body) -> bool {
        let (to, length) = (body.center - self.point, self.middle.length().max(1e-300));
        let (along, across) = (self.middle.dot(to) / length, self.middle.perp_dot(to).abs() / length);
        let width = self.side.length() / length * (along + body.radius);
        along >= -body.radius && along <= self.end * length + body.radius && across <= body.radius + width
    }

    /// False if an edge lies wholly to one side of all the rays.
    fn may_cross(&self, edge: &[DVec2; 2]) -> bool {
        let sides = |ray: DVec2| edge.map(|end| ray.perp_dot(end - self.point));
        !(sides(self.middle + self.side).iter().all(|&side| side > 0.0)
            || sides(self.middle - self.side).iter().all(|&side| side < 0.0))
    }
}

/// After how many times `along` a ray towards the light meets an edge.
fn crossing(from: DVec2, along: DVec2, &[a, b]: &[DVec2; 2], one_way: bool) -> Option<f64> {
    let facing = (b - a).perp_dot(along);
    let straddles = along.perp_dot(a - from) * along.perp_dot(b - from) <= 0.0;
    let t = (b - a).perp_dot(a - from) / facing;
    (straddles && t >= 0.0 && t.is_finite() && (facing > 0.0 || !one_way)).then_some(t)
}

impl<'a> Body<'a> {
    fn new(occluder: &'a Occluder, time: f64) -> Self {
        let mut rings = edges(&occluder.shape);
        let mut circle = match occluder.shape {
            Shape::Circle { center, radius }
                if occluder.scale.x.abs() == occluder.scale.y.abs() && !occluder.self_shadow =>
            {
                vec![outline_circle(center, radius, CIRCLE_SIDES)]
            }
            _ => Vec::new(),
        };
        let (min, max) = match &occluder.shape {
            Shape::Tiles(grid) => (grid.bounds().min.as_dvec2(), grid.bounds().max.as_dvec2()),
            Shape::Circle { .. } | Shape::Capsule { .. } => {
                (occluder.shape.bounds().min.as_dvec2(), occluder.shape.bounds().max.as_dvec2())
            }
            _ => extent(rings[0].iter().flatten().copied()),
        };
        let pivot = occluder.pivot.map_or((min + max) / 2.0, |pivot| pivot.as_dvec2());
        let axis = heading(f64::from(occluder.rotation) + f64::from(occluder.motion.spin) * time);
        let shift = occluder.offset.as_dvec2() + offset(&occluder.motion, time);
        let place = |point: DVec2| pivot + axis.rotate((point - pivot) * occluder.scale.as_dvec2()) + shift;
        for edge in rings.iter_mut().chain(&mut circle).flatten() {
            *edge = edge.map(place);
            if occluder.scale.element_product() < 0.0 {
                edge.reverse();
            }
        }
        let one_way = matches!(occluder.shape, Shape::Tiles(_) | Shape::Line { one_sided: true, .. });
        let center = place((min + max) / 2.0);
        let radius = rings.iter().flatten().flatten().map(|end| end.distance(center)).fold(0.0, f64::max);
        Self { occluder, rings, circle, one_way, center, radius: radius * 1.001 }
    }

    fn holds(&self, point: DVec2) -> bool {
        self.holds_within(&self.rings, point)
    }

    fn holds_within(&self, rings: &[Vec<[DVec2; 2]>], point: DVec2) -> bool {
        !matches!(self.occluder.shape, Shape::Line { .. })
            && point.distance(self.center) <= self.radius
            && winds_round(&rings[0], point)
            && !rings[1..].iter().any(|hole| winds_round(hole, point))
    }

    /// The parts of its edges that are its boundary. A polygon that crosses itself has others inside it.
    fn list_walls(&self) -> Vec<emitter_fit::Wall> {
        let edges = || self.rings.iter().flatten();
        if matches!(self.occluder.shape, Shape::Line { .. }) {
            return edges().map(|&edge| (edge, DVec2::ZERO)).collect();
        }
        let mut walls = Vec::new();
        for &[a, b] in edges() {
            let crossings = edges().filter_map(|other| crossing(a, b - a, other, false));
            let mut cuts: Vec<_> = crossings.filter(|t| (1e-9..1.0 - 1e-9).contains(t)).chain([0.0, 1.0]).collect();
            cuts.sort_by(f64::total_cmp);
            for piece in cuts.array_windows::<2>().map(|ends| ends.map(|t| a.lerp(b, t))) {
                let normal = (b - a).normalize_or_zero().perp();
                let [left, right] = [1.0, -1.0]
                    .map(|side| self.holds(piece[0].midpoint(piece[1]) + normal * side * 1e-7 * self.radius));
                walls.extend((left != right).then_some((piece, if left { -normal } else { normal })));
            }
        }
        walls
    }
}

/// A polygon with the area of a circle.
fn outline_circle(center: Vec2, radius: f32, side_count: usize) -> Vec<[DVec2; 2]> {
    let step = TAU / side_count as f64;
    let corner = |index| {
        center.as_dvec2() + DVec2::from_angle(step * index as f64) * f64::from(radius) * (step / step.sin()).sqrt()
    };
    ring(&(0..side_count).map(corner).collect::<Vec<_>>())
}

fn edges(shape: &Shape) -> Vec<Vec<[DVec2; 2]>> {
    let half_circle = |center: Vec2, radius: f32, from: f64| {
        let angles = (0..=MODEL_SIDES / 2).map(move |step| from + TAU * step as f64 / MODEL_SIDES as f64);
        angles.map(move |angle| center.as_dvec2() + DVec2::from_angle(angle) * f64::from(radius))
    };
    let capsule = |[a, b]: [Vec2; 2], radius| {
        let from = (b - a).as_dvec2().to_angle() - PI / 2.0;
        vec![ring(&half_circle(b, radius, from).chain(half_circle(a, radius, from + PI)).collect::<Vec<_>>())]
    };
    match shape {
        Shape::Rect(bounds) => vec![ring(&doubles(&bounds.corners()))],
        Shape::Polygon { outline, holes } => [outline].into_iter().chain(holes).map(|it| ring(&doubles(it))).collect(),
        Shape::Line { points, .. } => vec![chain(&doubles(points))],
        Shape::Circle { center, radius } => vec![outline_circle(*center, *radius, MODEL_SIDES)],
        Shape::Capsule { ends, radius } => capsule(*ends, *radius),
        Shape::Tiles(grid) => {
            let (cells, bounds) = (grid.cells().as_ivec2(), grid.bounds());
            let corner =
                |at: IVec2| bounds.min.as_dvec2() + bounds.size().as_dvec2() / cells.as_dvec2() * at.as_dvec2();
            let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO];
            let solid = (0..cells.element_product()).map(|index| IVec2::new(index % cells.x, index / cells.x));
            let sides = solid.filter(|&cell| grid.is_solid(cell)).flat_map(|cell| {
                let open = corners.windows(2).filter(move |side| !grid.is_solid(cell - (side[1] - side[0]).perp()));
                open.map(move |side| [corner(cell + side[0]), corner(cell + side[1])])
            });
            vec![sides.collect()]
        }
    }
}

fn offset(motion: &Motion, time: f64) -> DVec2 {
    let orbit = motion.orbit.map_or(DVec2::ZERO, |orbit| {
        f64::from(orbit.radius) * DVec2::from_angle(TAU * (time / f64::from(orbit.period) + f64::from(orbit.phase)))
    });
    orbit
        + motion.path.as_ref().map_or(DVec2::ZERO, |path| {
            let round: Vec<Vec2> = path.points.iter().chain(&path.points[..1]).copied().collect();
            along(&round, (time / f64::from(path.period) + f64::from(path.phase)).rem_euclid(1.0))
        })
}

/// The point that is `share` of the way along a chain.
fn along(points: &[Vec2], share: f64) -> DVec2 {
    let legs = || points.windows(2).map(|leg| (leg[0].as_dvec2(), leg[1].as_dvec2()));
    let mut left = share * legs().map(|(a, b)| a.distance(b)).sum::<f64>();
    let found = legs().find_map(|(a, b)| {
        left -= a.distance(b);
        (left < 0.0).then(|| b + (b - a).normalize() * left)
    });
    found.unwrap_or(points[0].as_dvec2())
}

fn doubles(points: &[Vec2]) -> Vec<DVec2> {
    points.iter().map(|point| point.as_dvec2()).collect()
}

fn extent(points: impl Iterator<Item = DVec2>) -> (DVec2, DVec2) {
    points.fold((DVec2::MAX, DVec2::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

fn chain(points: &[DVec2]) -> Vec<[DVec2; 2]> {
    points.windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

fn ring(corners: &[DVec2]) -> Vec<[DVec2; 2]> {
    chain(&[corners, &corners[..1]].concat())
}

fn winds_round(edges: &[[DVec2; 2]], point: DVec2) -> bool {
    let passes = edges.iter().filter(|[a, b]| (a.y <= point.y) != (b.y <= point.y));
    let to_the_right = passes.filter(|[a, b]| a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y) > point.x);
    to_the_right.map(|[a, b]| if b.y > a.y { 1 } else { -1 }).sum::<i32>() != 0
}
