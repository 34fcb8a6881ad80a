//! Where the viewer looks.

use umbra2d::glam::{UVec2, Vec2};
use umbra2d::{Bounds, Camera, limits};

/// Seconds in which the camera covers most of the way to what it follows.
const FOLLOW_TIME: f32 = 0.18;

/// A camera in the interface's points, so that a scene has the same size on any display.
pub(crate) struct Navigator {
    camera: Camera,
    /// Once moved, it no longer goes by the file's camera.
    is_moved: bool,
    is_following: bool,
}

impl Default for Navigator {
    fn default() -> Self {
        Self { camera: Camera::new(UVec2::ONE, Vec2::ZERO), is_moved: false, is_following: false }
    }
}

impl Navigator {
    /// Takes the file's camera, or only its size once it has been moved.
    pub(super) fn fit(&mut self, home: Camera) {
        self.camera = if self.is_moved { Camera { size: home.size, ..self.camera } } else { home };
    }

    pub(super) fn camera(&self, size: UVec2, pixels_per_point: f32) -> Camera {
        Camera { size, zoom: self.camera.zoom * pixels_per_point, ..self.camera }
    }

    /// Points per world unit.
    pub(crate) fn zoom(&self) -> f32 {
        self.camera.zoom
    }

    /// A step on the screen as a step in the world.
    pub(super) fn world_step(&self, points: Vec2) -> Vec2 {
        Camera { size: UVec2::ZERO, center: Vec2::ZERO, ..self.camera }.world_from_pixel(points)
    }

    pub(crate) fn pan(&mut self, points: Vec2) {
        self.is_following = false;
        self.move_to(self.camera.center + self.world_step(points));
    }

    /// Zooms so that `anchor` stays where it is on the screen.
    pub(crate) fn zoom_about(&mut self, anchor: Vec2, factor: f32) {
        let zoom = (self.camera.zoom * factor).clamp(limits::SMALLEST_LENGTH * 10.0, limits::COORDINATE / 100.0);
        let center = anchor + (self.camera.center - anchor) * (self.camera.zoom / zoom);
        self.camera.zoom = zoom;
        self.move_to(center);
    }

    /// Eases towards `point`, but shows no more than it must outside `world`. At first and after a
    /// pan it waits until the player walks.
    pub(super) fn follow(&mut self, point: Vec2, world: Bounds, is_walking: bool, seconds: f32) {
        self.is_following |= is_walking;
        if self.is_following {
            let leeway = ((world.size() - self.camera.bounds().size()) / 2.0).max(Vec2::ZERO);
            let goal = point.clamp(world.center() - leeway, world.center() + leeway);
            self.move_to(goal.lerp(self.camera.center, (-seconds / FOLLOW_TIME).exp()));
        }
    }

    fn move_to(&mut self, center: Vec2) {
        self.camera.center = center.clamp(Vec2::splat(-limits::COORDINATE), Vec2::splat(limits::COORDINATE));
        self.is_moved = true;
    }
}
