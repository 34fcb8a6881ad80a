//! Output that does not panic when its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes a command's result to standard output. A reader that stops early, as `head` does, is no failure.
pub(crate) fn print(text: impl Display) -> anyhow::Result<()> {
    let mut output = io::stdout().lock();
    match write!(output, "{text}").and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("standard output cannot be written: {error}")
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn tell(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a line to the page, as a browser has no standard error.
#[cfg(target_family = "wasm")]
pub(crate) fn tell(line: impl Display) {
    if let Some(messages) = web_sys::window().and_then(|window| window.document()?.get_element_by_id("messages")) {
        // There is nowhere left to report a failure to.
        let _ = messages.append_with_str_1(&format!("{line}\n"));
    }
}

pub(crate) fn tell_notes(notes: &[String]) {
    notes.iter().for_each(|note| tell(format_args!("note: {note}")));
}
