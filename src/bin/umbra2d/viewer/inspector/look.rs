//! The fields for what the keys choose.

use umbra2d::{Content, Settings, ShadowMode, limits};

use super::form::Form;
use crate::viewer::stage::Look;

pub(super) fn edit(form: &mut Form<'_>, look: &mut Look, variant: &mut usize, settings: &Settings) {
    let before = (look.mode.unwrap_or(settings.shadows.mode), look.distance.unwrap_or(settings.shadows.distance));
    let (mut mode, mut distance) = before;
    form.ui.weak("These change only what you see, and are not saved.");
    form.choice("view", &mut look.content, &Content::ALL.map(|content| (content, content.name())));
    form.choice("shadow mode", &mut mode, &ShadowMode::ALL.map(|mode| (mode, mode.name())));
    form.optional_number("shadow distance", &mut distance, form.size * 8.0, "unlimited");
    if !settings.variants.is_empty() {
        let names = settings.variants.iter().map(|variant| variant.name.as_str());
        form.choice("variant", variant, &names.enumerate().collect::<Vec<_>>());
    }
    form.flag("hard shadows", &mut look.is_hard);
    form.flag("half resolution", &mut look.is_coarse);
    form.flag("mouse light", &mut look.has_mouse_light);
    form.flag("paused", &mut look.is_paused);
    // What was not touched goes on following the scene.
    if mode != before.0 {
        look.mode = Some(mode);
    }
    if distance != before.1 {
        look.distance = Some(distance.map(|distance| distance.min(limits::COORDINATE)));
    }
}
