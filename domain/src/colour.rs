use std::fmt;
use std::str::FromStr;

/// An opaque colour. It prints as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Write a colour in hexadecimal, such as #0f6e5c.")]
pub struct ColourError;

impl Colour {
    pub const BLACK: Self = Self([0; 3]);
    pub const WHITE: Self = Self([255; 3]);

    /// WCAG's contrast ratio, from 21 for black on white. It is below 1 if the background is the darker.
    pub fn contrast_on(self, background: Self) -> f64 {
        (background.luminance() + 0.05) / (self.luminance() + 0.05)
    }

    fn luminance(self) -> f64 {
        let linear =
            |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        let [red, green, blue] = self.0.map(|value| linear(f64::from(value) / 255.0));
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

impl FromStr for Colour {
    type Err = ColourError;

    fn from_str(text: &str) -> Result<Self, ColourError> {
        let digits = text.trim().trim_start_matches('#').chars().map(|digit| Some(digit.to_digit(16)? as u8));
        match digits.collect::<Option<Vec<_>>>().ok_or(ColourError)?[..] {
            [red, green, blue] => Ok(Self([red, green, blue].map(|digit| digit * 17))),
            [r1, r0, g1, g0, b1, b0] => Ok(Self([r1 * 16 + r0, g1 * 16 + g0, b1 * 16 + b0])),
            _ => Err(ColourError),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_short_and_long_forms_and_measures_contrast() {
        assert_eq!(
            [" #0F6e5c", "777"].map(|it| it.parse::<Colour>().unwrap().to_string()),
            ["#0f6e5c", "#777777"]
        );
        assert!(["red", "#12345", "", "+12345"].iter().all(|text| text.parse::<Colour>().is_err()));
        let ratios =
            [Colour::BLACK, Colour([0x77; 3])].map(|it| format!("{:.2}", it.contrast_on(Colour::WHITE)));
        assert_eq!(ratios, ["21.00", "4.48"]);
    }
}
