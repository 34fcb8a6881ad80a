//! Outlines traced from a picture's alpha.

use glam::{IVec2, Vec2, ivec2};

use super::{Error, Image, limits, validate};
use crate::geometry::{Bounds, Shape, nearest_on_segment};

/// How [`Shape::from_alpha`] traces a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaTrace {
    /// The part to trace, in pixels. `None` is all of it.
    pub region: Option<Bounds>,
    /// Where the region's top left (`min`) and bottom right (`max`) lie in the world. `None` puts
    /// the first at the origin, with one unit per pixel.
    pub area: Option<Bounds>,
    /// The alpha from which a pixel is solid, above 0 and up to 1.
    pub threshold: f32,
    /// How far the outline may stray from the pixels' edges, in pixels. 0 keeps every step.
    pub tolerance: f32,
}

impl Default for AlphaTrace {
    fn default() -> Self {
        Self { region: None, area: None, threshold: 0.5, tolerance: 1.0 }
    }
}

impl Shape {
    /// The polygon that covers a picture's solid pixels, with all its holes and islands.
    ///
    /// # Errors
    /// If no pixel is solid, a value is out of range, or the outline has more than
    /// [`limits::POINTS`] corners.
    pub fn from_alpha(image: &Image, trace: &AlphaTrace) -> Result<Self, Error> {
        validate::within("outline.threshold", trace.threshold, 1e-6..=1.0)?;
        validate::within("outline.tolerance", trace.tolerance, 0.0..=limits::IMAGE_SIDE as f32)?;
        let whole = Bounds::new(Vec2::ZERO, image.size().as_vec2());
        let region = trace.region.unwrap_or(whole);
        if !(whole.contains(region.min) && whole.contains(region.max)) {
            return Err(Error::invalid("outline.region", "must lie within the picture"));
        }
        let first = region.min.round().as_ivec2();
        let size = (region.max.round().as_ivec2() - first).max(IVec2::ZERO);
        let is_solid = |pixel: IVec2| {
            (pixel.cmpge(IVec2::ZERO) & pixel.cmplt(size)).all()
                && f32::from(image.pixel((first + pixel).as_uvec2())[3]) >= trace.threshold * 255.0
        };
        let area = trace.area.unwrap_or(Bounds::new(Vec2::ZERO, region.size()));
        validate::point("outline.position", area.min).and(validate::point("outline.size", area.max))?;
        if area.size().abs().min_element() == 0.0 {
            return Err(Error::invalid("outline.size", "must not be 0"));
        }
        let place = |corner: Vec2| area.min + corner * area.size() / size.as_vec2();
        let (mut rings, mut islands, mut corners) = (Vec::<Vec<Vec2>>::new(), 0, 0);
        for ring in pixel_rings(size, is_solid) {
            islands += usize::from(signed_area(&ring) > 0.0);
            let ring = simplified(&ring, trace.tolerance);
            corners += ring.len() + 2;
            if corners > limits::POINTS {
                return Err(Error::invalid("outline", format!("has more than {} corners", limits::POINTS)));
            }
            rings.push(ring.into_iter().map(place).collect());
        }
        match islands {
            0 => Err(Error::invalid("outline", "is empty: no pixel's alpha reaches the threshold")),
            1 => Ok(Self::Polygon { outline: rings.remove(0), holes: rings }),
            _ => Ok(Self::Polygon { outline: joined(&rings), holes: Vec::new() }),
        }
    }
}

/// The borders between solid and clear pixels, from the top down. Islands wind clockwise on screen
/// and holes the other way. Pixels that touch at a corner belong together.
fn pixel_rings(size: IVec2, is_solid: impl Fn(IVec2) -> bool) -> impl Iterator<Item = Vec<Vec2>> {
    // Every ring runs along the top of some solid pixel.
    let mut top_is_traced = vec![false; size.element_product() as usize];
    let slot = move |pixel: IVec2| (pixel.y * size.x + pixel.x) as usize;
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y))).filter_map(move |start| {
        if top_is_traced[slot(start)] || !is_solid(start) || is_solid(start - IVec2::Y) {
            return None;
        }
        let (mut pixel, mut heading, mut ring) = (start, IVec2::X, Vec::new());
        loop {
            top_is_traced[slot(pixel)] |= heading == IVec2::X;
            let outwards = -heading.perp();
            let corner = pixel.as_vec2() + (IVec2::ONE + heading + outwards).as_vec2() / 2.0;
            if is_solid(pixel + heading + outwards) {
                (pixel, heading) = (pixel + heading + outwards, outwards);
                ring.push(corner);
            } else if is_solid(pixel + heading) {
                pixel += heading;
            } else {
                heading = -outwards;
                ring.push(corner);
            }
            if (pixel, heading) == (start, IVec2::X) {
                return Some(ring);
            }
        }
    })
}

/// A ring with fewer corners. The tolerance shrinks for one that would lose much of its area, so
/// that thin parts and small holes stay.
fn simplified(ring: &[Vec2], mut tolerance: f32) -> Vec<Vec2> {
    let area = signed_area(ring);
    while tolerance > 0.25 {
        let fewer = douglas_peucker(ring, tolerance);
        if (signed_area(&fewer) / area - 1.0).abs() < 0.2 {
            return fewer;
        }
        tolerance /= 2.0;
    }
    ring.to_vec()
}

fn douglas_peucker(ring: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    /// Longer stretches are halved, which bounds the time that a zigzag takes.
    const LONGEST_SEARCH: usize = 1024;
    let (mut kept, mut stretches) = (Vec::new(), vec![(0, ring.len())]);
    while let Some((from, to)) = stretches.pop() {
        let (a, b) = (ring[from], ring[to % ring.len()]);
        let strays = (from + 1..to).map(|index| (ring[index].distance(nearest_on_segment(ring[index], a, b)), index));
        match strays.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((distance, furthest)) if distance > tolerance => {
                let cut = if to - from > LONGEST_SEARCH { from.midpoint(to) } else { furthest };
                stretches.extend([(cut, to), (from, cut)]);
            }
            _ => kept.push(a),
        }
    }
    kept
}

/// One outline that winds as all the rings do: it walks from each to the next and back the same way.
fn joined(rings: &[Vec<Vec2>]) -> Vec<Vec2> {
    let out = rings.iter().flat_map(|ring| ring.iter().chain(&ring[..1]));
    out.chain(rings[1..rings.len() - 1].iter().rev().map(|ring| &ring[0])).copied().collect()
}

fn signed_area(ring: &[Vec2]) -> f64 {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    edges.map(|(a, b)| a.as_dvec2().perp_dot(b.as_dvec2()) / 2.0).sum()
}
