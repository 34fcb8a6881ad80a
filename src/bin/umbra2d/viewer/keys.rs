//! What each key does.

use std::collections::HashSet;

use egui::{Event, Key, Modifiers};
use umbra2d::glam::Vec2;

use super::Origin;
use super::actions::Action;
use super::window::IS_DESKTOP;
use crate::demo::{Input, SHOWCASES};

/// By their place on the keyboard, whatever its layout.
const DIRECTIONS: [(Key, Key, Vec2); 4] = [
    (Key::W, Key::ArrowUp, Vec2::NEG_Y),
    (Key::A, Key::ArrowLeft, Vec2::NEG_X),
    (Key::S, Key::ArrowDown, Vec2::Y),
    (Key::D, Key::ArrowRight, Vec2::X),
];

#[derive(Default)]
pub(crate) struct Keys {
    held: HashSet<Key>,
}

impl Keys {
    /// What a frame's events ask for.
    pub(super) fn read(&mut self, events: &[Event]) -> (Input, Vec<Action>) {
        let (mut input, mut actions) = (Input::default(), Vec::new());
        // A tap counts even if it is over within one frame.
        let mut tapped = HashSet::new();
        for event in events {
            match *event {
                Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
                    let physical_key = physical_key.unwrap_or(key);
                    match resolve_binding(key, physical_key, modifiers) {
                        Some(Binding::Walk) => {
                            self.held.insert(physical_key);
                            tapped.insert(physical_key);
                        }
                        Some(Binding::Interact) => input.act |= !repeat,
                        Some(Binding::Action(action)) if !repeat || action.repeats() => actions.push(action),
                        _ => {}
                    }
                }
                Event::Key { key, physical_key, .. } => _ = self.held.remove(&physical_key.unwrap_or(key)),
                Event::WindowFocused(false) => self.release(),
                _ => {}
            }
        }
        let is_down = |key| self.held.contains(key) || tapped.contains(key);
        let steps = DIRECTIONS.iter().filter(|(letter, arrow, _)| is_down(letter) || is_down(arrow));
        input.walk = steps.map(|&(_, _, step)| step).sum::<Vec2>().normalize_or_zero();
        (input, actions)
    }

    pub(super) fn release(&mut self) {
        self.held.clear();
    }
}

/// The single effect of one key press.
enum Binding {
    Walk,
    Interact,
    Action(Action),
}

/// Directions are bound to physical keys and actions to logical keys, so on some layouts one key has
/// both. It then walks, and with Shift performs the action.
fn resolve_binding(key: Key, physical_key: Key, modifiers: Modifiers) -> Option<Binding> {
    if modifiers.command {
        return action(key, modifiers).map(Binding::Action);
    }
    let binding = match key {
        Key::E | Key::Enter => Some(Binding::Interact),
        // AZERTY's digit row types punctuation without Shift.
        _ => action(key, modifiers).or_else(|| open_showcase(physical_key)).map(Binding::Action),
    };
    if DIRECTIONS.iter().any(|&(letter, arrow, _)| physical_key == letter || physical_key == arrow) {
        return binding.filter(|_| modifiers.shift).or(Some(Binding::Walk));
    }
    binding
}

fn action(key: Key, modifiers: Modifiers) -> Option<Action> {
    Some(match (key, modifiers.command, modifiers.shift) {
        (Key::S, true, false) => Action::Save,
        (Key::S, true, true) => Action::SaveCopy,
        (Key::R, true, _) => Action::Reload,
        (Key::B, true, _) => Action::Bake,
        (Key::Z, true, false) => Action::Undo,
        (Key::Z, true, true) | (Key::Y, true, _) => Action::Redo,
        (Key::D, true, _) => Action::Duplicate,
        (Key::F9, true, _) if IS_DESKTOP => Action::DestroyDevice,
        (_, true, _) => return None,
        (Key::L, _, true) => Action::AddLight,
        (Key::O, _, true) => Action::AddOccluder,
        (Key::Delete | Key::Backspace, ..) => Action::Delete,
        (Key::M, ..) => Action::NextMode,
        (Key::OpenBracket, ..) => Action::ShorterDistance,
        (Key::CloseBracket, ..) => Action::LongerDistance,
        (Key::H, ..) => Action::ToggleHard,
        (Key::F, ..) => Action::ToggleCoarse,
        (Key::V, ..) => Action::NextView,
        (Key::N, ..) => Action::NextVariant,
        (Key::L, ..) => Action::ToggleMouseLight,
        (Key::Space, ..) => Action::TogglePause,
        (Key::R, ..) => Action::ResetCamera,
        (Key::I, ..) => Action::ToggleInspector,
        (Key::K, ..) => Action::ToggleKeys,
        (Key::P, ..) if IS_DESKTOP => Action::Screenshot,
        (Key::Escape, ..) if IS_DESKTOP => Action::Quit,
        _ => return open_showcase(key),
    })
}

fn open_showcase(digit: Key) -> Option<Action> {
    let index = digit.name().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < SHOWCASES.len())?;
    Some(Action::Open(Origin::Showcase(index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the walk direction, whether the player interacts, and the actions.
    fn press_key(key: Key, physical_key: Key, modifiers: Modifiers) -> (Vec2, bool, Vec<Action>) {
        let event = Event::Key { key, physical_key: Some(physical_key), pressed: true, repeat: false, modifiers };
        let (input, actions) = Keys::default().read(&[event]);
        (input.walk, input.act, actions)
    }

    #[test]
    fn a_direction_key_only_walks_on_any_layout() {
        for &key in Key::ALL {
            for (physical_key, _, direction) in DIRECTIONS {
                assert_eq!(press_key(key, physical_key, Modifiers::NONE), (direction, false, vec![]), "{key:?}");
                let (walk, interacts, actions) = press_key(key, physical_key, Modifiers::SHIFT);
                assert_eq!(usize::from(walk != Vec2::ZERO) + usize::from(interacts) + actions.len(), 1, "{key:?}");
            }
        }
    }

    #[test]
    fn a_modifier_reaches_the_action_of_a_letter_on_a_direction_key() {
        // Colemak has R on QWERTY's S and S on its D. Dvorak has O on its S and E on its D.
        assert_eq!(press_key(Key::R, Key::S, Modifiers::SHIFT), (Vec2::ZERO, false, vec![Action::ResetCamera]));
        assert_eq!(press_key(Key::S, Key::D, Modifiers::COMMAND), (Vec2::ZERO, false, vec![Action::Save]));
        assert_eq!(press_key(Key::O, Key::S, Modifiers::SHIFT), (Vec2::ZERO, false, vec![Action::AddOccluder]));
        assert_eq!(press_key(Key::E, Key::D, Modifiers::SHIFT), (Vec2::ZERO, true, vec![]));
    }

    #[test]
    fn the_digit_row_opens_showcases_on_azerty() {
        assert_eq!(press_key(Key::Quote, Key::Num4, Modifiers::NONE).2, [Action::Open(Origin::Showcase(3))]);
        assert_eq!(press_key(Key::Quote, Key::Num4, Modifiers::COMMAND).2, []);
    }
}
