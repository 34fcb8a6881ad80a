//! Counts what a scene holds.

use crate::files::Loaded;
use crate::scene::LightMode;

pub(super) fn of(loaded: &Loaded) -> Vec<String> {
    let (scene, settings) = (&loaded.scene, loaded.scene.settings());
    let counted = |title: &str, total: usize, parts: &[(usize, &str)]| {
        let parts: Vec<_> =
            parts.iter().filter(|part| part.0 > 0).map(|(count, kind)| format!("{count} {kind}")).collect();
        if parts.is_empty() { format!("{title}: {total}") } else { format!("{title}: {total} ({})", parts.join(", ")) }
    };
    let lights = |title, suns: bool| {
        let modes = || scene.lamps.iter().filter(|(_, lamp)| lamp.light.is_sun() == suns).map(|(_, lamp)| lamp.mode);
        let all = [(LightMode::Realtime, "realtime"), (LightMode::Mixed, "mixed"), (LightMode::Baked, "baked")];
        counted(title, modes().count(), &all.map(|(mode, name)| (modes().filter(|&it| it == mode).count(), name)))
    };
    let total = scene.occluders().len();
    let baked = scene.occluders().filter(|(_, occluder)| occluder.is_baked()).count();
    let glass = scene.occluders().filter(|(_, occluder)| occluder.is_glass()).count();
    let (world, size) = (loaded.world, loaded.world.size());
    let distance = settings.shadows.distance.map_or("unlimited".to_owned(), |distance| distance.to_string());
    let variants: Vec<_> = settings.variants.iter().map(|variant| format!("{:?}", variant.name)).collect();
    let mut lines = vec![
        if world.is_empty() {
            "world: empty".to_owned()
        } else {
            format!("world: {} x {} from {}", size.x, size.y, world.min)
        },
        format!("shadows: {}, distance {distance}", settings.shadows.mode.name()),
        lights("lights", false),
        lights("suns", true),
        counted("occluders", total, &[(baked, "static"), (total - baked, "moving"), (glass, "of glass")]),
        counted("sprites", scene.sprites().len(), &[]),
        counted("materials", scene.materials().len(), &[]),
    ];
    lines.extend((!variants.is_empty()).then(|| format!("variants: {}", variants.join(", "))));
    lines.extend(loaded.notes.iter().map(|note| format!("level: {note}")));
    lines
}
