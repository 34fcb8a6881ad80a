//! Cuts a long file into pieces that are parsed one at a time. A parsed table takes about forty
//! times the memory of its text.

use std::ops::Range;

use toml_parser::lexer::TokenKind;

/// The arrays of tables that make a file long.
const LISTS: [&str; 4] = ["light", "sun", "occluder", "sprite"];
/// A piece ends at the first item past this many bytes.
const PIECE_BYTES: usize = 1 << 16;

/// Ranges of `text`, in order, that hold only whole items of the lists and can be taken out of it.
pub(crate) fn item_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    if text.len() <= PIECE_BYTES {
        return runs;
    }
    let mut open_list = None;
    for start in header_starts(text) {
        let line = &text[start..];
        let key = line.trim_start_matches(['[', ' ', '\t']);
        let (key, after) = key.split_at(key.find([']', '.', '\n']).unwrap_or(key.len()));
        let list = LISTS.into_iter().find(|&list| list == key.trim_end());
        let starts_item = line.starts_with("[[") && after.starts_with(']');
        // A quoted key may spell a list, and a stray subtable belongs to an item further up.
        if key.starts_with(['"', '\'']) || (list.is_some() && !starts_item && list != open_list) {
            return Vec::new();
        }
        let mut is_open = open_list.is_some();
        if let Some(run) = runs.last_mut().filter(|_| is_open)
            && (list.is_none() || (starts_item && start - run.start > PIECE_BYTES))
        {
            (run.end, is_open) = (start, false);
        }
        if list.is_some() && !is_open {
            runs.push(start..text.len());
        }
        open_list = list;
    }
    runs
}

/// `text` with spaces in place of the runs, so that offsets stay the same.
pub(crate) fn without(text: &str, runs: &[Range<usize>]) -> String {
    let mut rest = String::with_capacity(text.len());
    for run in runs {
        rest.push_str(&text[rest.len()..run.start]);
        rest.push_str(&" ".repeat(run.len()));
    }
    rest.push_str(&text[rest.len()..]);
    rest
}

/// The line, from 1, of each `[[list]]` header.
pub(crate) fn header_lines(text: &str, list: &str) -> impl Iterator<Item = usize> {
    let is_item = move |&start: &usize| {
        let header = text[start..].strip_prefix("[[").and_then(|rest| rest.split_once("]]"));
        header.is_some_and(|(key, _)| key.trim().trim_matches(['"', '\'']) == list)
    };
    header_starts(text).filter(is_item).scan((0, 1), |(counted, line), start| {
        *line += text[std::mem::replace(counted, start)..start].matches('\n').count();
        Some(*line)
    })
}

/// The offsets of the brackets that open table headers.
fn header_starts(text: &str) -> impl Iterator<Item = usize> {
    let (mut depth, mut at_line_start) = (0usize, true);
    toml_parser::Source::new(text).lex().filter_map(move |token| {
        let is_header = token.kind() == TokenKind::LeftSquareBracket && depth == 0 && at_line_start;
        match token.kind() {
            TokenKind::Whitespace => return None,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        at_line_start = token.kind() == TokenKind::Newline;
        is_header.then(|| token.span().start())
    })
}
