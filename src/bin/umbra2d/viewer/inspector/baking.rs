//! Stores a bake, on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

use umbra2d::files::{self, BakeEvent, BakeReport, FileError};

use crate::viewer::notices::Notices;
use crate::viewer::{Origin, Stage};

const STEPS: u32 = 1000;

#[derive(Default)]
pub(crate) struct Baking {
    thread: Option<JoinHandle<Result<BakeReport, FileError>>>,
    /// Out of [`STEPS`].
    done: Arc<AtomicU32>,
    /// Notices from the thread.
    messages: Option<Receiver<String>>,
}

impl Baking {
    /// Bakes the scene as it is saved.
    pub(crate) fn start(&mut self, stage: &Stage) -> anyhow::Result<()> {
        let Origin::File(path) = stage.origin.clone() else {
            anyhow::bail!("A built-in scene has no folder to store a bake in");
        };
        anyhow::ensure!(!stage.history.has_unsaved_edits(), "Save first, so that the stored bake is the file's");
        anyhow::ensure!(self.thread.is_none(), "A bake is already under way");
        stage.scenes.loaded.check_bake_output()?;
        let (sender, messages) = mpsc::channel();
        (self.done, self.messages) = (Arc::default(), Some(messages));
        let (scene, progress) = (stage.scenes.authored.clone(), Arc::clone(&self.done));
        self.thread = Some(std::thread::spawn(move || {
            files::write_bake_with_events(&path, &scene, |event| match event {
                BakeEvent::WaitingForLock => _ = sender.send(crate::bake::describe_wait(&path)),
                BakeEvent::Progress { done, total } => {
                    progress.store((done * STEPS as usize / total.max(1)) as u32, Ordering::Relaxed);
                }
            })
        }));
        Ok(())
    }

    /// From 0 to 1, while a bake is under way.
    pub(crate) fn progress(&self) -> Option<f32> {
        self.thread.as_ref().map(|_| self.done.load(Ordering::Relaxed) as f32 / STEPS as f32)
    }

    /// Reports a bake that is waiting for the lock or has ended.
    pub(crate) fn finish(&mut self, notices: &mut Notices) {
        self.messages.iter().flat_map(Receiver::try_iter).for_each(|message| notices.say(message));
        match self.thread.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            Some(Ok(Ok(report))) => notices.say(crate::bake::describe(&report)),
            Some(Ok(Err(error))) => notices.warn(error),
            Some(Err(_)) => notices.warn("The bake failed"),
            None => {}
        }
    }
}
