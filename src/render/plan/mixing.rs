//! Chooses each emitter's row of the mixing table.

use super::Inputs;
use crate::bake::{Bake, MixedLight};
use crate::geometry::Bounds;
use crate::render::Content;
use crate::render::backdrop::Use;
use crate::scene::{Among, Emitter, EmitterId, Lamp, Light, LightMode, Scene, ShadowMode};

/// How live and baked shadows combine; the values of `MIXING` in `light.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::render) enum Mixing {
    #[default]
    None,
    FadeOut,
    DistanceShadowmask,
    Shadowmask,
    Subtractive,
    /// Fills in for a lightmap where its pages are not ready.
    UntilBaked,
    /// What subtractive mode gives, for a light that the lightmap does not hold.
    Multiplied,
    /// Takes from a light that the backdrop holds what `Shadowmask` would leave out.
    OverBackdrop,
    /// The two terms of `DistanceShadowmask`, drawn apart.
    BakedTerm,
    LiveTerm,
}

impl Mixing {
    /// Whether the light buffer holds the light already, with its baked shadows.
    pub(super) fn only_darkens(self) -> bool {
        matches!(self, Self::Subtractive | Self::OverBackdrop)
    }

    /// Whether it reads the light's mask, which the tint of glass then multiplies.
    pub(super) fn reads_mask(self) -> bool {
        !matches!(self, Self::None | Self::FadeOut | Self::UntilBaked | Self::LiveTerm)
    }
}

/// How one emitter is shadowed.
#[derive(Clone, Copy)]
pub(super) struct Shading<'a> {
    pub mixing: Mixing,
    /// The opaque occluders and the glass that cast live. With `None` it is part of the backdrop.
    pub casters: Option<(Option<Among>, Among)>,
    pub baked: Option<&'a MixedLight>,
}

impl Shading<'_> {
    pub(super) fn live(mixing: Mixing, among: Among) -> Self {
        Self { mixing, casters: Some((Some(among), among)), baked: None }
    }
}

/// The draws that an emitter needs: none if a lightmap holds it, two while one is being filled.
pub(super) fn shadings<'a>(
    inputs: &Inputs<'a>,
    lamp: &Lamp,
    emitter: &Emitter,
    id: EmitterId,
) -> [Option<Shading<'a>>; 2] {
    let (light, mode) = (&lamp.light, inputs.scene.settings().shadows.mode);
    let shows_live = inputs.frame.content != Content::Lightmap;
    let unmixed =
        shows_live.then(|| Shading::live(if light.fade_out { Mixing::FadeOut } else { Mixing::None }, Among::All));
    if lamp.mode == LightMode::Realtime || (lamp.mode == LightMode::Mixed && mode == ShadowMode::Realtime) {
        return [unmixed, None];
    }
    let is_ready = inputs.pages.cover(inputs.bake, inputs.frame, emitter.bounds(light));
    let filler = |among| {
        (!is_ready).then(|| Shading::live(if inputs.bake.is_some() { Mixing::UntilBaked } else { Mixing::None }, among))
    };
    if lamp.mode == LightMode::Baked {
        return [filler(Among::Fixed), None];
    }
    let baked = inputs
        .bake
        .and_then(|bake| bake.mixed(id))
        .filter(|baked| shows_live && inputs.pages.holds_channel(baked.channel));
    let mixed =
        |mixing, opaque| baked.map(|baked| Shading { mixing, casters: Some((opaque, Among::All)), baked: Some(baked) });
    match mode {
        ShadowMode::Subtractive if Bake::is_subtracted(light) => {
            [filler(Among::All), mixed(Mixing::Subtractive, Some(Among::Loose))]
        }
        _ if !is_ready || baked.is_none() => [unmixed, None],
        // Where live shadows have all the weight, the mask need not be read.
        ShadowMode::DistanceShadowmask if is_all_live(inputs, emitter.bounds(light)) => [unmixed, None],
        ShadowMode::DistanceShadowmask if needs_separate_terms(inputs.scene, light, emitter) => {
            [mixed(Mixing::BakedTerm, None), Some(Shading::live(Mixing::LiveTerm, Among::All))]
        }
        ShadowMode::DistanceShadowmask => [mixed(Mixing::DistanceShadowmask, Some(Among::All)), None],
        ShadowMode::Subtractive => [mixed(Mixing::Multiplied, Some(Among::Loose)), None],
        ShadowMode::Shadowmask if Bake::is_subtracted(light) => {
            // Drawn in two parts with or without a backdrop, so that both round alike.
            let base = Shading { mixing: Mixing::Shadowmask, casters: None, baked };
            [(inputs.backdrop != Use::Reuse).then_some(base), mixed(Mixing::OverBackdrop, Some(Among::Loose))]
        }
        _ => [mixed(Mixing::Shadowmask, Some(Among::Loose)), None],
    }
}

/// Whether a light's live term cannot share a draw with its baked one. With glass near it, each has its own tint.
/// A moving occluder can displace the emitter, so that it shines outside its baked fan.
fn needs_separate_terms(scene: &Scene, light: &Light, emitter: &Emitter) -> bool {
    let mut is_needed = false;
    scene.casters.query(emitter.source.fit_bounds(), Among::Loose, |_, _| is_needed = true);
    if scene.has_glass() && !is_needed {
        // Glass may be anywhere upstream of a sun.
        is_needed = light.is_sun();
        let area = if is_needed { Bounds::EMPTY } else { emitter.bounds(light).union(emitter.source.fit_bounds()) };
        scene.casters.query(area, Among::All, |_, caster| is_needed |= caster.occluder.is_glass());
    }
    is_needed && scene.settings().shadows.enabled
}

/// Whether all that is in view of `area` lies before the shadows start to fade.
fn is_all_live(inputs: &Inputs, area: Bounds) -> bool {
    let (shadows, focus) = (&inputs.scene.settings().shadows, inputs.frame.focus());
    let corners = area.intersection(inputs.frame.light_camera.bounds()).corners();
    shadows.enabled && corners.iter().all(|corner| shadows.live_weight(corner.distance(focus)) == 1.0)
}
