//! LDtk projects.

mod definitions;
mod entities;
mod layers;
mod model;

use std::collections::BTreeSet;
use std::path::Path;

use glam::{UVec2, Vec2, Vec4};
use serde::de::DeserializeOwned;

use self::definitions::Known;
use self::model::{Header, Layout, Level, Project};
use super::art::{ImageSource, Pose};
use super::build::{Build, Cost};
use super::{Options, check_version, listed, marks};
use crate::files::FileError;
use crate::files::source::beside;
use crate::geometry::Bounds;

/// Pixels between the levels of a linear layout, as in the editor. The file gives them no positions.
const LEVEL_GAP: f32 = 48.0;

pub(super) fn is_project(path: &Path, text: &str) -> Result<bool, FileError> {
    if text.trim_start().starts_with('<') {
        return Ok(false);
    }
    if text.trim().is_empty() {
        return Err(FileError::new(path, "is empty"));
    }
    let header: Header = parse(path, text)?;
    if header.layer_instances.is_some() {
        return Err(FileError::new(path, "is one level of an LDtk project: open the project's .ldtk file"));
    }
    if let Some(version) = &header.json_version {
        check_version("LDtk", version.as_str().unwrap_or_default()).map_err(|cause| FileError::new(path, cause))?;
    }
    Ok(header.defs.is_some() || header.json_version.is_some())
}

/// Adds one depth of one world of the project in `text`, and returns the area of its levels.
pub(super) fn import(build: &mut Build, text: &str, options: &Options) -> Result<Bounds, FileError> {
    let project: Project = parse(build.path, text)?;
    let (layout, levels) = world(build, &project, options.world.as_deref())?;
    let depth = depth(build, levels, options.depth)?;
    let known = Known::new(build, &project.defs)?;
    let (mut covered, mut next) = (Bounds::EMPTY, Vec2::ZERO);
    for level in levels.iter().filter(|level| level.world_depth == depth) {
        let size = UVec2::new(level.px_wid, level.px_hei).as_vec2();
        let is_placed = matches!(layout, Layout::Free | Layout::GridVania);
        let area = Bounds::new(if is_placed { Vec2::new(level.world_x, level.world_y) } else { next }, size);
        next += (size + LEVEL_GAP) * if layout == Layout::LinearVertical { Vec2::Y } else { Vec2::X };
        covered = covered.union(area);
        build.part = format!("level {:?}", level.identifier);
        let external: Level;
        let level = match (&level.layer_instances, &level.external_rel_path) {
            (None, Some(reference)) => {
                let path = beside(build.path, reference);
                external = parse(&path, &build.text(&path)?)?;
                &external
            }
            _ => level,
        };
        let layers = level.layer_instances.as_ref().ok_or_else(|| build.error("has no `layerInstances`"))?;
        build.spend(Cost::Pieces, layers.len() as u64 + 1)?;
        build.cell = layers.iter().map(|layer| layer.grid_size.get()).min().map_or(build.cell, f32::from);
        build.z = -(layers.len() as i32) - 1;
        background(build, level, area, project.bg_color.as_deref())?;
        for layer in layers.iter().rev() {
            build.z += 1;
            build.part = format!("level {:?}, layer {:?}", level.identifier, layer.identifier);
            layers::place(build, &known, layer, area)?;
        }
    }
    Ok(covered)
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, FileError> {
    serde_json::from_str(text).map_err(|cause| FileError::json(path, &cause))
}

fn world<'p>(
    build: &mut Build,
    project: &'p Project,
    wanted: Option<&str>,
) -> Result<(Layout, &'p [Level]), FileError> {
    let names = || listed(project.worlds.iter().map(|world| format!("{:?}", world.identifier)));
    let world = match wanted {
        Some(name) => {
            let found = project.worlds.iter().find(|world| world.identifier.eq_ignore_ascii_case(name));
            Some(
                found
                    .ok_or_else(|| build.error(format!("has no world {name:?}. Its named worlds are: {}", names())))?,
            )
        }
        None => project.worlds.iter().find(|world| !world.levels.is_empty()),
    };
    if let Some(world) = world.filter(|_| wanted.is_none() && project.worlds.len() > 1) {
        let (shown, all) = (&world.identifier, names());
        build
            .notes
            .insert(format!("world: {shown:?}. To choose, set `world` in a scene's [level] table to one of: {all}"));
    }
    let (layout, levels) =
        world.map_or((project.world_layout, &project.levels), |world| (world.world_layout, &world.levels));
    Ok((layout.unwrap_or(Layout::LinearHorizontal), levels))
}

/// Depths are storeys that lie over one another, so only one is shown.
fn depth(build: &mut Build, levels: &[Level], wanted: Option<i32>) -> Result<i32, FileError> {
    let depths: BTreeSet<_> = levels.iter().map(|level| level.world_depth).collect();
    let all = listed(depths.iter().map(i32::to_string));
    let nearest = depths.iter().rev().min_by_key(|depth| depth.unsigned_abs());
    match (wanted, nearest) {
        (_, None) => Err(build.error("has no levels")),
        (Some(depth), _) if depths.contains(&depth) => Ok(depth),
        (Some(depth), _) => Err(build.error(format!("has no level at depth {depth}. Its depths are: {all}"))),
        (None, Some(&depth)) => {
            if depths.len() > 1 {
                build.notes.insert(format!(
                    "depth: {depth}. To choose, set `depth` in a scene's [level] table to one of: {all}"
                ));
            }
            Ok(depth)
        }
    }
}

fn background(build: &mut Build, level: &Level, area: Bounds, default_color: Option<&str>) -> Result<(), FileError> {
    if let Some(color) = level.bg_color.as_deref().or(default_color) {
        let color = marks::color(color).map_err(|cause| build.error(cause))?;
        build.draw(None, Pose::over(area), color)?;
    }
    let Some(reference) = &level.bg_rel_path else { return Ok(()) };
    let image = build.image(&ImageSource::file(beside(build.path, reference)))?;
    if level.bg_mode.as_deref() == Some("Repeat") {
        let origin = area.min + (area.size() - image.size()) * Vec2::new(level.bg_pivot_x, level.bg_pivot_y);
        return build.draw_repeated(image, area, origin.round(), Vec4::ONE);
    }
    let Some(place) = &level.bg_place else { return Ok(()) };
    let [x, y, width, height] = place.crop_rect;
    let Some(part) = image.part(Vec2::new(x, y), Vec2::new(width, height)) else { return Ok(()) };
    build.draw(Some(part), Pose::over(Bounds::new(area.min + place.top_left_px, part.size() * place.scale)), Vec4::ONE)
}
