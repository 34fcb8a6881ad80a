//! A scene's occluders.

use glam::{UVec2, Vec2};

use super::store::Item;
use super::{Caster, Error, Occluder, OccluderId, Scene, StaticChange, validate};
use crate::geometry::{Bounds, Shape};

impl Item for Caster {
    const NAME: &'static str = "occluder";

    fn bounds(&self) -> Bounds {
        if self.occluder.is_enabled() { self.body.bounds } else { Bounds::EMPTY }
    }

    fn is_animated(&self) -> bool {
        !self.occluder.motion.is_still()
    }

    fn pose(&mut self, time: f64) {
        Caster::pose(self, time);
    }

    fn is_fixed(&self) -> bool {
        self.occluder.is_baked()
    }

    fn tags(&self) -> u32 {
        self.occluder.is_glass().into()
    }

    /// The side of a square with the area of one tile, or of the shape's unrotated bounding box.
    fn baked_size(&self) -> Option<f32> {
        /// Thinner shapes, such as lines, count as having this aspect ratio.
        const MAX_ASPECT_RATIO: f32 = 16.0;
        let occluder = &self.occluder;
        (self.is_fixed() && occluder.is_enabled()).then(|| {
            let size = if let Shape::Tiles(grid) = &occluder.shape { grid.tile_size } else { self.shape_size };
            let size = size * occluder.scale.abs();
            size.max(Vec2::splat(size.max_element() / MAX_ASPECT_RATIO)).element_product().sqrt()
        })
    }
}

/// The area in which bakes depend on a caster.
fn baked_bounds(caster: &Caster) -> Bounds {
    if caster.is_fixed() { caster.bounds() } else { Bounds::EMPTY }
}

impl Scene {
    /// Adds an occluder.
    ///
    /// # Errors
    /// If one of its values is out of range or its shape is degenerate.
    pub fn add_occluder(&mut self, occluder: Occluder) -> Result<OccluderId, Error> {
        validate::occluder(&occluder)?;
        let id = self.casters.insert(Caster::new(occluder, self.time));
        self.occluder_changed(id, baked_bounds(&self.casters[id]));
        Ok(id)
    }

    /// Removes an occluder and returns it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_occluder(&mut self, id: OccluderId) -> Result<Occluder, Error> {
        let caster = self.casters.remove(id)?;
        self.occluder_changed(id, baked_bounds(&caster));
        Ok(caster.occluder)
    }

    /// Changes any of an occluder's fields. This outlines the shape anew;
    /// [`move_occluder`](Self::move_occluder) and [`set_tile`](Self::set_tile) are cheaper.
    ///
    /// # Errors
    /// If the handle is stale or a new value is out of range.
    pub fn edit_occluder(&mut self, id: OccluderId, change: impl FnOnce(&mut Occluder)) -> Result<(), Error> {
        let mut occluder = self.occluder(id)?.clone();
        change(&mut occluder);
        if occluder == *self.occluder(id)? {
            return Ok(());
        }
        validate::occluder(&occluder)?;
        let new = Caster::new(occluder, self.time);
        self.change_caster(id, |caster| *caster = new)
    }

    /// Sets an occluder's [`offset`](Occluder::offset) and [`rotation`](Occluder::rotation).
    ///
    /// # Errors
    /// If the handle is stale or a value is out of range.
    pub fn move_occluder(&mut self, id: OccluderId, offset: Vec2, rotation: f32) -> Result<(), Error> {
        validate::point("offset", offset).and(validate::number("rotation", rotation))?;
        let (old, time) = (self.occluder(id)?, self.time);
        if (old.offset, old.rotation) == (offset, rotation) {
            return Ok(());
        }
        self.change_caster(id, |caster| {
            (caster.occluder.offset, caster.occluder.rotation) = (offset, rotation);
            caster.pose(time);
        })
    }

    /// Makes one cell of a tile grid solid or open. The cost does not grow with the grid.
    ///
    /// # Errors
    /// If the handle is stale, the occluder is no tile grid, or the cell is outside it.
    pub fn set_tile(&mut self, id: OccluderId, cell: UVec2, solid: bool) -> Result<(), Error> {
        let changed = self.casters.edit(id, |caster| match &mut caster.occluder.shape {
            Shape::Tiles(grid) if cell.cmpge(grid.cells()).any() => {
                Err(Error::invalid("cell", format!("{cell} is outside the grid of {} cells", grid.cells())))
            }
            Shape::Tiles(grid) => {
                grid.set(cell, solid);
                Ok(caster.body.set_tile(cell, solid).intersection(baked_bounds(caster)))
            }
            _ => Err(Error::invalid("occluder", "is not a tile grid")),
        })??;
        self.occluder_changed(id, changed);
        Ok(())
    }

    /// The occluder with this handle.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn occluder(&self, id: OccluderId) -> Result<&Occluder, Error> {
        Ok(&self.casters.get(id)?.occluder)
    }

    /// All occluders, hidden ones included.
    pub fn occluders(&self) -> impl ExactSizeIterator<Item = (OccluderId, &Occluder)> {
        self.casters.iter().map(|(id, caster)| (id, &caster.occluder))
    }

    /// Visits the outlines of the visible occluders that touch `area`, as chains of world points
    /// at the scene's time.
    pub fn outlines_in(&self, area: Bounds, mut visit: impl FnMut(OccluderId, &[Vec2])) {
        self.casters.query(area, super::Among::All, |id, caster| caster.body.chains_in(area, |chain| visit(id, chain)));
    }

    pub(crate) fn has_glass(&self) -> bool {
        self.casters.any_tagged()
    }

    fn change_caster(&mut self, id: OccluderId, change: impl FnOnce(&mut Caster)) -> Result<(), Error> {
        let before = baked_bounds(self.casters.get(id)?);
        self.casters.edit(id, change)?;
        self.occluder_changed(id, before.union(baked_bounds(&self.casters[id])));
        Ok(())
    }

    fn occluder_changed(&mut self, id: OccluderId, baked_bounds: Bounds) {
        self.changed((!baked_bounds.is_empty()).then_some(StaticChange::Occluder(id, baked_bounds)));
    }
}
