/// The start of a digest, as a number that a database can hold.
pub fn first_eight(digest: &[u8]) -> i64 {
    digest.iter().take(8).fold(0, |number, byte| number << 8 | i64::from(*byte))
}
