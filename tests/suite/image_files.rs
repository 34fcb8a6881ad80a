//! Decoding of image files: truncation and EXIF orientation.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageEncoder, ImageFormat, RgbImage};
use umbra2d::Image;
use umbra2d::files::{self, FileError, Source};
use umbra2d::glam::uvec2;

use crate::support::distance;

fn load_albedo(bytes: &[u8]) -> Result<Image, FileError> {
    let sources: [(&str, &[u8]); 2] = [("scene.toml", b"material.m.albedo = 'albedo'"), ("albedo", bytes)];
    let loaded = files::load_from(Source::Memory(&sources), Path::new("scene.toml"))?;
    Ok(loaded.scene.materials().next().unwrap().1.albedo.clone())
}

fn encode_noise(format: ImageFormat) -> Vec<u8> {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(1), Cursor::new(Vec::new()));
    let noise = RgbImage::from_fn(24, 24, |_, _| [random.u8(..), random.u8(..) & 0xc0, 0].into());
    DynamicImage::from(noise).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn a_truncated_image_is_an_error_unless_all_its_pixels_are_there() {
    let formats = [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::Bmp, ImageFormat::WebP];
    let progressive = ("progressive JPEG".to_owned(), include_bytes!("../files/progressive.jpg").to_vec());
    for (name, bytes) in formats.map(|it| (format!("{it:?}"), encode_noise(it))).into_iter().chain([progressive]) {
        let whole = load_albedo(&bytes).unwrap();
        assert_eq!(whole.pixels(), image::load_from_memory(&bytes).unwrap().into_rgba8().as_raw(), "{name}");
        for length in 0..bytes.len() {
            match load_albedo(&bytes[..length]) {
                Ok(image) => assert!(image == whole, "{name}: {length} of {} bytes give other pixels", bytes.len()),
                Err(error) => assert_eq!(error.path, Path::new("albedo")),
            }
        }
    }
}

#[test]
fn a_jpeg_whose_scan_ends_early_is_an_error_and_one_with_padding_is_not() {
    let bytes = encode_noise(ImageFormat::Jpeg);
    let error = load_albedo(&[&bytes[..bytes.len() - 200], b"\xff\xd9"].concat()).unwrap_err();
    assert!(error.cause.contains("truncated or corrupt"), "{error}");
    // The first 20 bytes are the start marker and the JFIF segment.
    let padded = [&bytes[..20], &[0; 8], &bytes[20..], b"trailer"].concat();
    assert_eq!(load_albedo(&padded), load_albedo(&bytes));
}

fn encode_with_orientation(mut encoder: impl ImageEncoder, image: &RgbImage, orientation: u8) {
    // A little-endian TIFF header, and one directory with one entry: tag 0x0112, a single 16-bit value.
    let header = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0";
    encoder.set_exif_metadata([&header[..], &[orientation], &[0; 7]].concat()).unwrap();
    image.write_with_encoder(encoder).unwrap();
}

#[test]
fn exif_orientation_is_applied() {
    // Only the stored top left corner is white.
    let stored = RgbImage::from_fn(32, 16, |x, y| [if x < 8 && y < 8 { 255 } else { 0 }; 3].into());
    let displayed_corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [1, 0], [1, 1], [0, 1]];
    for (orientation, [x, y]) in (1u8..).zip(displayed_corners) {
        let (mut jpeg, mut png) = (Vec::new(), Vec::new());
        encode_with_orientation(image::codecs::jpeg::JpegEncoder::new(&mut jpeg), &stored, orientation);
        encode_with_orientation(image::codecs::png::PngEncoder::new(&mut png), &stored, orientation);
        for bytes in [jpeg, png] {
            let image = load_albedo(&bytes).unwrap();
            assert_eq!(image.size(), if orientation < 5 { uvec2(32, 16) } else { uvec2(16, 32) });
            let corner = image.pixel(uvec2(x, y) * (image.size() - 1));
            assert!(distance(corner, [255; 4]) <= 2, "orientation {orientation}: the corner is {corner:?}");
        }
    }
}
