//! Short messages, shown in the window for a while and written to standard error.

use std::fmt::Display;
use std::time::Duration;

use web_time::Instant;

use crate::terminal;

const MOST_SHOWN: usize = 6;

pub(crate) struct Notice {
    pub text: String,
    pub is_warning: bool,
    until: Instant,
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(super) fn say(&mut self, text: impl Display) {
        self.add(text.to_string(), false);
    }

    pub(super) fn warn(&mut self, text: impl Display) {
        self.add(text.to_string(), true);
    }

    /// Shows the error, if it is one.
    pub(super) fn check<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }

    pub(super) fn current(&mut self) -> &[Notice] {
        self.0.retain(|notice| notice.until > Instant::now());
        &self.0[self.0.len().saturating_sub(MOST_SHOWN)..]
    }

    fn add(&mut self, text: String, is_warning: bool) {
        let reading_time = Duration::from_millis(40) * text.len().min(200) as u32;
        let until = Instant::now() + Duration::from_secs(if is_warning { 6 } else { 2 }) + reading_time;
        let shown = self.0.iter_mut().find(|notice| notice.text == text);
        // A fault may come back with every frame.
        if !is_warning || shown.is_none() {
            terminal::tell(format_args!("{}{text}", if is_warning { "error: " } else { "" }));
        }
        match shown {
            Some(notice) => notice.until = until,
            None => self.0.push(Notice { text, is_warning, until }),
        }
    }
}
