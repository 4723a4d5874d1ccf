//! QR codes for links.

use std::ops::RangeInclusive;

use qrcode::render::svg;
use qrcode::{Color, EcLevel, QrCode};

use crate::links::{self, LinkId};
use crate::pith::off_thread;
use crate::{Actor, Error, Pith, Result};

const SIZES: RangeInclusive<u32> = 64..=4096;
/// The blank modules that a scanner needs on each side.
const QUIET_ZONE: usize = 4;

/// A request for an image, as a form or a query spells it.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// `png` (the default) or `svg`.
    pub format: Option<String>,
    /// The width in pixels, 512 by default.
    pub size: Option<u32>,
    /// The error correction: `L`, `M` (the default), `Q` or `H`.
    pub ecc: Option<String>,
}

pub struct Image {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    /// In ASCII, with no character that needs quoting.
    pub file_name: String,
}

pub async fn image(pith: &Pith, actor: &Actor, id: LinkId, options: Options) -> Result<Image> {
    let link = links::get(pith, actor, id).await?;
    let size = options.size.unwrap_or(512);
    if !SIZES.contains(&size) {
        return Err(Error::invalid("size", "The size must be from 64 to 4096 pixels."));
    }
    let level = match options.ecc.unwrap_or("M".into()).to_uppercase().as_str() {
        "L" => EcLevel::L,
        "M" => EcLevel::M,
        "Q" => EcLevel::Q,
        "H" => EcLevel::H,
        _ => return Err(Error::invalid("ecc", "The error correction must be L, M, Q or H.")),
    };
    let format = options.format.unwrap_or("png".into()).to_lowercase();
    let (media_type, draw): (_, fn(&QrCode, u32) -> Vec<u8>) = match format.as_str() {
        "png" => ("image/png", draw_png),
        "svg" => ("image/svg+xml", draw_svg),
        _ => return Err(Error::invalid("format", "The format must be png or svg.")),
    };
    let text = format!("{}?qr=1", link.short_url(pith));
    let bytes =
        off_thread(move || QrCode::with_error_correction_level(text, level).map(|code| draw(&code, size)))
            .await;
    let bytes = bytes.map_err(|_| {
        Error::invalid("ecc", "This short link is too long for that error correction. Choose a lower one.")
    })?;
    let is_plain = link.address().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    Ok(Image {
        bytes,
        media_type,
        file_name: format!("{}.{format}", if is_plain { link.address() } else { &link.code }),
    })
}

fn draw_svg(code: &QrCode, size: u32) -> Vec<u8> {
    // One unit per module, scaled by the viewer.
    let side = code.width() + 2 * QUIET_ZONE;
    let drawing = code.render::<svg::Color>().module_dimensions(1, 1).build();
    drawing
        .replacen(
            &format!(r#"width="{side}" height="{side}""#),
            &format!(r#"width="{size}" height="{size}""#),
            1,
        )
        .into()
}

/// Every module gets the same whole number of pixels, and the margin takes what is left over.
fn draw_png(code: &QrCode, size: u32) -> Vec<u8> {
    let modules = code.width();
    let size = (size as usize).max(modules + 2 * QUIET_ZONE);
    let scale = size / (modules + 2 * QUIET_ZONE);
    let margin = (size - scale * modules) / 2;

    // One bit per pixel, and 1 is white.
    let row_bytes = size.div_ceil(8);
    let mut pixels = vec![0xff; row_bytes * size];
    for (y, colors) in code.to_colors().chunks(modules).enumerate() {
        let mut row = vec![0xff; row_bytes];
        for x in (0..modules * scale).filter(|x| colors[x / scale] == Color::Dark).map(|x| x + margin) {
            row[x / 8] &= !(0x80 >> (x % 8));
        }
        pixels[(margin + y * scale) * row_bytes..][..scale * row_bytes].copy_from_slice(&row.repeat(scale));
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size as u32, size as u32);
    encoder.set_depth(png::BitDepth::One);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.expect("the pixels match the header, and memory takes any write");
    bytes
}
