//! Where the cells and objects of each orientation lie in the world.

use glam::{Affine2, BVec2, IVec2, Mat2, UVec2, Vec2, vec2};

use super::node::Node;
use crate::files::FileError;
use crate::files::level::figure::Figure;
use crate::geometry::Bounds;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Orientation {
    Orthogonal,
    Oblique,
    Isometric,
    Staggered,
    Hexagonal,
}

pub(super) struct Grid {
    pub orientation: Orientation,
    /// The size of the box around a cell.
    pub tile: Vec2,
    /// From the space that objects are given in.
    pub world_from_object: Affine2,
    /// Which axes are drawn from the far end.
    backwards: BVec2,
    stagger: Stagger,
}

/// The measures of a staggered or hexagonal grid. The first is the second with sides of no length.
struct Stagger {
    /// The axis along which every other line of cells is shifted.
    axis: usize,
    /// Whether the shifted lines are the odd ones.
    parity: i32,
    /// The length of a cell's straight sides along each axis.
    side: Vec2,
    /// How far its slanted sides reach along each axis.
    slant: Vec2,
}

impl Grid {
    pub(super) fn read(map: &Node, rows: u32) -> Result<Self, FileError> {
        use Orientation::{Hexagonal, Isometric, Oblique, Orthogonal, Staggered};
        let orientations = [
            ("orthogonal", Orthogonal),
            ("isometric", Isometric),
            ("staggered", Staggered),
            ("hexagonal", Hexagonal),
            ("oblique", Oblique),
        ];
        let orientation = map.one_of("orientation", &orientations)?.unwrap_or(Orthogonal);
        let tile = UVec2::new(map.positive("tilewidth")?, map.positive("tileheight")?).as_vec2();
        let orders = [
            ("right-down", [false; 2]),
            ("right-up", [false, true]),
            ("left-down", [true, false]),
            ("left-up", [true; 2]),
        ];
        let backwards = map.one_of("renderorder", &orders)?.unwrap_or_default().into();
        let axis = map.one_of("staggeraxis", &[("x", 0), ("y", 1)])?.unwrap_or(1);
        let parity = map.one_of("staggerindex", &[("even", 0), ("odd", 1)])?.unwrap_or(1);
        let mut side = Vec2::ZERO;
        if orientation == Hexagonal {
            side[axis] = map.integer("hexsidelength")?.unwrap_or(0) as f32;
        }
        // Tiled lays these grids out in whole pixels.
        let stagger = Stagger { axis, parity, side, slant: ((tile - side) / 2.0).trunc() };
        let world_from_object = match orientation {
            Isometric => isometric(tile, rows),
            Oblique => {
                let skew = map.pair(["skewx", "skewy"], Vec2::ZERO)?;
                Affine2::from_mat2(Mat2::from_cols(vec2(1.0, skew.y / tile.x), vec2(skew.x / tile.y, 1.0)))
            }
            _ => Affine2::IDENTITY,
        };
        Ok(Self { orientation, tile, world_from_object, backwards, stagger })
    }

    /// The corners of a cell, clockwise on the screen.
    pub(super) fn outline(&self, cell: IVec2) -> Figure {
        let foot = self.foot(cell);
        let corners = match self.orientation {
            Orientation::Orthogonal | Orientation::Oblique => {
                let axes = self.world_from_object.matrix2;
                let (across, down) = (axes.x_axis * self.tile.x, axes.y_axis * self.tile.y);
                vec![foot - down, foot - down + across, foot + across, foot]
            }
            _ => {
                let Stagger { side, slant, .. } = self.stagger;
                let (side, slant) = if self.orientation == Orientation::Isometric {
                    (Vec2::ZERO, self.tile / 2.0)
                } else {
                    (side, slant)
                };
                let (near, far, size) = (slant, slant + side, slant * 2.0 + side);
                let mut corners = vec![
                    vec2(0.0, near.y),
                    vec2(near.x, 0.0),
                    vec2(far.x, 0.0),
                    vec2(size.x, near.y),
                    vec2(size.x, far.y),
                    vec2(far.x, size.y),
                    vec2(near.x, size.y),
                    vec2(0.0, far.y),
                ];
                corners.iter_mut().for_each(|corner| *corner += foot - size.with_x(0.0));
                corners.dedup();
                corners.truncate(corners.len() - usize::from(side.y == 0.0));
                corners
            }
        };
        Figure::Polygon(corners)
    }

    /// The point that the bottom left corner of a cell's tile stands on.
    pub(super) fn foot(&self, cell: IVec2) -> Vec2 {
        let at = cell.as_vec2();
        match self.orientation {
            Orientation::Orthogonal | Orientation::Oblique => {
                self.world_from_object.transform_point2((at + Vec2::Y) * self.tile)
            }
            Orientation::Isometric => {
                self.world_from_object.translation + vec2(at.x - at.y - 1.0, at.x + at.y + 2.0) * self.tile / 2.0
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                let Stagger { axis, parity, side, slant } = self.stagger;
                let mut halves = at * 2.0;
                halves[axis] = at[axis];
                halves[1 - axis] += f32::from(cell[axis] & 1 == parity);
                halves * (slant + side) + (slant * 2.0 + side).with_x(0.0)
            }
        }
    }

    /// Puts cells in the order that Tiled draws them in.
    pub(super) fn sort(&self, cells: &mut [(IVec2, u32)]) {
        cells.sort_by_key(|&(cell, _)| match self.orientation {
            Orientation::Orthogonal | Orientation::Oblique => {
                let cell = IVec2::select(self.backwards, -cell, cell);
                (cell.y, cell.x)
            }
            Orientation::Isometric => (cell.x + cell.y, cell.x),
            _ if self.stagger.axis == 0 => (cell.y * 2 + i32::from(cell.x & 1 == self.stagger.parity), cell.x),
            _ => (cell.y, cell.x),
        });
    }

    /// The area of a map with this many columns and rows.
    pub(super) fn area(&self, cells: UVec2) -> Bounds {
        let last = cells.min(UVec2::splat(1 << 28)).as_ivec2() - 1;
        // Beside each corner cell is one that may be shifted further out.
        let ends = |last: i32| [0, 1, last - 1, last].into_iter().filter(move |at| (0..=last).contains(at));
        let corners = ends(last.x).flat_map(|x| ends(last.y).map(move |y| IVec2::new(x, y)));
        corners.map(|cell| self.outline(cell).bounds()).fold(Bounds::EMPTY, Bounds::union)
    }
}

/// The world from the object space of an isometric grid, in which a cell is a square of the tile's height.
pub(super) fn isometric(tile: Vec2, rows: u32) -> Affine2 {
    let across = tile.x / tile.y / 2.0;
    Affine2::from_cols(vec2(across, 0.5), vec2(-across, 0.5), vec2((rows as f32 * tile.x / 2.0).floor(), 0.0))
}
