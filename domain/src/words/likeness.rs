//! What text looks like to a reader, by Unicode's confusable skeletons (UTS 39).

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

use crate::address::fold;

/// Equal for texts that differ only in letter case or in look-alikes from other scripts.
///
/// ASCII stands for itself. Its skeletons would make `burn` a spelling of `bum`.
pub(super) fn of(text: &str) -> String {
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let plain = DecomposingNormalizerBorrowed::new_nfkd().normalize(text);
    let mut likeness = String::new();
    for c in fold(&plain).chars().filter(|c| !invisible.contains(*c)) {
        if c.is_ascii() {
            likeness.push(c);
            continue;
        }
        // Cyrillic `н` is like no Latin letter, but its capital is an `H`.
        let small = skeleton(c.to_string());
        let capital = skeleton(c.to_uppercase().collect());
        likeness += if !small.is_ascii() && capital.is_ascii() { &capital } else { &small };
    }
    likeness
}

fn skeleton(letter: String) -> String {
    unicode_security::skeleton(&letter).collect::<String>().replace("rn", "m").to_ascii_lowercase()
}

/// The likeness of text as it stands, and with `I`, `1` and `0` read as the letters that they imitate.
pub fn readings(text: &str) -> [String; 3] {
    let digits_as_letters = text.replace('1', "l").replace('0', "o");
    [of(text), of(&digits_as_letters), of(&digits_as_letters.replace('I', "l"))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_through_other_scripts_and_letter_case() {
        for (imitation, word) in
            [("аdmіn", "admin"), ("ＡＤＭＩＮ", "admin"), ("НЕLР", "help"), ("ПРИВЕТ", "привет")]
        {
            assert_eq!(of(imitation), of(word), "{imitation}");
        }
        assert!(readings("paypaI").contains(&of("paypal")));
        assert!(readings("L0GIN").contains(&of("login")));
        assert_ne!(of("burn"), of("bum"));
    }
}
