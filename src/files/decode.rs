//! Decodes one image file to upright RGBA8 pixels, within the size limits.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use image::error::DecodingError;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageResult, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::FileError;
use super::source::Stream;
use crate::scene::{Image, limits};

/// The picture in `bytes`, which came from `path`.
pub(super) fn decode_image(path: &Path, bytes: &[u8]) -> Result<Image, FileError> {
    decode_within(path, Cursor::new(bytes), limits::IMAGE_BYTES)
}

/// Refuses an image whose pixels take more than `byte_limit` before it decodes them.
pub(super) fn decode_within(path: &Path, mut file: impl Stream, byte_limit: u64) -> Result<Image, FileError> {
    let (mut decoder, format) = create_decoder(path, &mut file)?;
    if compute_decoded_size(&decoder) > byte_limit {
        return Err(too_many_pixels(path));
    }
    let orientation = decoder.orientation().map_err(|cause| unreadable(path, cause))?;
    let decoded = if format == Some(ImageFormat::Jpeg) {
        drop(decoder);
        decode_jpeg(file)
    } else {
        DynamicImage::from_decoder(decoder)
    };
    let mut decoded = decoded.map_err(|cause| unreadable(path, cause))?;
    decoded.apply_orientation(orientation);
    let pixels = decoded.into_rgba8();
    Image::new(UVec2::from(pixels.dimensions()), pixels.into_raw()).map_err(|cause| FileError::new(path, cause))
}

/// The bytes that the decoded pixels will take, from the file's header.
pub(super) fn read_decoded_size(path: &Path, file: impl Stream) -> Result<u64, FileError> {
    Ok(compute_decoded_size(&create_decoder(path, file)?.0))
}

/// The `image` crate turns its JPEG decoder's strict mode off, which fills missing or corrupt scan
/// data with grey and reports no error.
fn decode_jpeg(mut file: impl Stream) -> ImageResult<DynamicImage> {
    file.rewind()?;
    let convert_error = |cause: String| ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), cause));
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    // Padding between header segments is common and harmless, so only the scans are decoded strictly.
    let mut decoder = JpegDecoder::new_with_options(file, options.set_strict_mode(false));
    decoder.decode_headers().map_err(|cause| convert_error(cause.to_string()))?;
    decoder.set_options(options.set_strict_mode(true));
    let pixels = decoder.decode().map_err(|cause| {
        convert_error(format!("the scan data is truncated or corrupt ({})", cause.to_string().trim()))
    })?;
    let image = decoder.info().and_then(|info| RgbImage::from_raw(info.width.into(), info.height.into(), pixels));
    image.map(Into::into).ok_or_else(|| convert_error("the pixel count does not match the header".into()))
}

fn create_decoder<'a, F: Stream + 'a>(
    path: &Path,
    file: F,
) -> Result<(impl ImageDecoder + use<'a, F>, Option<ImageFormat>), FileError> {
    let mut reader = image::ImageReader::new(file);
    let mut bounds = image::Limits::default();
    (bounds.max_image_width, bounds.max_image_height) = (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
    reader.limits(bounds);
    let reader = reader.with_guessed_format().map_err(|cause| FileError::new(path, cause))?;
    let format = reader.format();
    reader.into_decoder().map(|decoder| (decoder, format)).map_err(|cause| match cause {
        ImageError::Limits(_) => FileError::new(path, format!("is over {} pixels across", limits::IMAGE_SIDE)),
        other => unreadable(path, other),
    })
}

fn compute_decoded_size(decoder: &impl ImageDecoder) -> u64 {
    decoder.total_bytes().max(UVec2::from(decoder.dimensions()).as_u64vec2().element_product() * 4)
}

fn unreadable(path: &Path, cause: ImageError) -> FileError {
    FileError::new(path, format!("cannot be read as a picture: {cause}"))
}

pub(super) fn too_many_pixels(path: &Path) -> FileError {
    FileError::new(path, format!("takes the scene's pictures past {} MiB of pixels", limits::IMAGE_BYTES >> 20))
}
