//! Undo and redo, and whether there is anything to save.

use umbra2d::Error;

use super::scenes::{Edit, Scenes};

#[derive(Default)]
pub(crate) struct History {
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// Names the scene as it is now. No two different scenes share a number.
    state: u64,
    saved_state: u64,
    last_state: u64,
    /// Whether the next edit to the same item joins the last step, as in one drag.
    is_open: bool,
}

/// An edit, and the state that it leads to.
struct Step {
    edit: Edit,
    state: u64,
}

impl History {
    pub(crate) fn edit(&mut self, scenes: &mut Scenes, edit: Edit) -> Result<(), Error> {
        let undo = scenes.apply(edit.clone())?;
        if undo == edit {
            return Ok(());
        }
        if !self.is_open || self.undo.last().is_none_or(|last| last.edit.item() != undo.item()) {
            self.undo.push(Step { edit: undo, state: self.state });
        }
        self.redo.clear();
        self.last_state += 1;
        (self.state, self.is_open) = (self.last_state, true);
        Ok(())
    }

    /// Makes the next edit a step of its own.
    pub(crate) fn close_step(&mut self) {
        self.is_open = false;
    }

    pub(crate) fn undo(&mut self, scenes: &mut Scenes) -> Result<(), Error> {
        self.close_step();
        travel(scenes, &mut self.undo, &mut self.redo, &mut self.state)
    }

    pub(crate) fn redo(&mut self, scenes: &mut Scenes) -> Result<(), Error> {
        self.close_step();
        travel(scenes, &mut self.redo, &mut self.undo, &mut self.state)
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(crate) fn mark_saved(&mut self) {
        self.close_step();
        self.saved_state = self.state;
    }

    pub(crate) fn has_unsaved_edits(&self) -> bool {
        self.state != self.saved_state
    }
}

fn travel(scenes: &mut Scenes, from: &mut Vec<Step>, to: &mut Vec<Step>, state: &mut u64) -> Result<(), Error> {
    if let Some(step) = from.pop() {
        to.push(Step { edit: scenes.apply(step.edit)?, state: std::mem::replace(state, step.state) });
    }
    Ok(())
}
