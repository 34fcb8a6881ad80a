//! The cells of a tile layer, in every encoding and compression.

use std::io::{self, Read};

use base64::Engine;
use glam::{IVec2, UVec2};

use super::node::{Node, Syntax};
use crate::files::FileError;
use crate::files::level::build::{Build, Cost};

/// The furthest that a cell may be from the origin, which keeps sums of positions from overflowing.
const FURTHEST: u32 = 1 << 28;

#[derive(Clone, Copy)]
enum Compression {
    Zlib,
    Gzip,
    Zstd,
}

/// The position and the global tile ID, with its flags, of each cell that is not empty.
pub(super) fn read(build: &mut Build, layer: &Node) -> Result<Vec<(IVec2, u32)>, FileError> {
    let data = match layer.syntax {
        Syntax::Xml(_) => layer.child("data")?,
        Syntax::Json(_) => Some(layer.clone()),
    };
    let Some(data) = data else { return Ok(Vec::new()) };
    let mut cells = Vec::new();
    let mut read_block = |frame: &Node, content: &Node| {
        let size = UVec2::new(frame.count("width")?.unwrap_or(0), frame.count("height")?.unwrap_or(0));
        let first = IVec2::new(frame.integer("x")?.unwrap_or(0), frame.integer("y")?.unwrap_or(0));
        build.spend(Cost::Cells, size.as_u64vec2().element_product()).map_err(|error| frame.error(error.cause))?;
        if first.x.unsigned_abs().max(first.y.unsigned_abs()) > FURTHEST {
            return Err(frame.error(format!("lies more than {FURTHEST} cells from the origin")));
        }
        let expected = size.element_product() as usize;
        let gids = gids(&data, content, expected)?;
        // The layer of an infinite map has a size, but no data until something is drawn on it.
        if !gids.is_empty() && gids.len() != expected {
            let found = if gids.len() > expected { "more".to_owned() } else { gids.len().to_string() };
            return Err(
                content.error(format!("{}x{} cells need {expected} tiles, but the data holds {found}", size.x, size.y))
            );
        }
        build.spend(Cost::Pieces, gids.iter().filter(|&&gid| gid != 0).count() as u64)?;
        let filled = (0..).zip(gids).filter(|&(_, gid)| gid != 0);
        cells.extend(filled.map(|(at, gid)| (first + UVec2::new(at % size.x, at / size.x).as_ivec2(), gid)));
        Ok(())
    };
    let mut chunks = data.children(&["chunk"], "chunks")?.peekable();
    if chunks.peek().is_none() {
        read_block(layer, &data)?;
    }
    chunks.try_for_each(|chunk| chunk.and_then(|chunk| read_block(&chunk, &chunk)))?;
    Ok(cells)
}

/// Decodes `content` as `format` says. It stops soon after the `expected` count.
fn gids(format: &Node, content: &Node, expected: usize) -> Result<Vec<u32>, FileError> {
    let is_base64 = format.one_of("encoding", &[("csv", false), ("base64", true)])?;
    let text = match (&content.syntax, content.raw("data")) {
        (Syntax::Xml(_), _) if is_base64.is_none() => {
            return content.children(&["tile"], "")?.map(|tile| Ok(tile?.count("gid")?.unwrap_or(0))).collect();
        }
        (Syntax::Xml(element), _) => inner_text(*element),
        (Syntax::Json(_), Some(raw)) if is_base64 != Some(true) => return content.json(raw),
        (Syntax::Json(_), _) => content.text("data").unwrap_or_default().into_owned(),
    };
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    if is_base64 != Some(true) {
        let values = text.split([',', '\n']).map(str::trim).filter(|value| !value.is_empty()).take(expected + 1);
        let parse = |value: &str| value.parse().map_err(|_| content.error(format!("\"{value:.40}\" is not a tile ID")));
        return values.map(parse).collect();
    }
    let choices = [("zlib", Compression::Zlib), ("gzip", Compression::Gzip), ("zstd", Compression::Zstd)];
    let compression = format.one_of("compression", &choices)?;
    let packed = base64(&text).map_err(|cause| content.error(cause))?;
    let bytes = unpack(&packed, compression, (expected as u64 + 1) * 4);
    let bytes = bytes.map_err(|cause| content.error(format!("the tile data cannot be decompressed: {cause}")))?;
    match bytes.as_chunks() {
        (gids, []) => Ok(gids.iter().copied().map(u32::from_le_bytes).collect()),
        _ => Err(content.error("the tile data ends in the middle of a tile")),
    }
}

pub(super) fn inner_text(element: roxmltree::Node) -> String {
    element.children().filter(roxmltree::Node::is_text).filter_map(|text| text.text()).collect()
}

pub(super) fn base64(text: &str) -> Result<Vec<u8>, String> {
    let digits: String = text.split_ascii_whitespace().collect();
    let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(digits.trim_end_matches('='));
    decoded.map_err(|cause| format!("the data is not base64: {cause}"))
}

fn unpack(packed: &[u8], compression: Option<Compression>, most: u64) -> io::Result<Vec<u8>> {
    let stream: Box<dyn Read> = match compression {
        None => Box::new(packed),
        Some(Compression::Zlib) => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        Some(Compression::Gzip) => Box::new(flate2::bufread::GzDecoder::new(packed)),
        Some(Compression::Zstd) => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(io::Error::other)?),
    };
    let mut bytes = Vec::new();
    stream.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
