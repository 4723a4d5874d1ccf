/// Settings that can't be parsed, or that don't agree with each other.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct BadSettings(anyhow::Error);

/// A file that a setting names may yet turn up, as when its volume is mounted late, so that is no bad
/// setting.
pub fn mark_bad_settings(error: anyhow::Error) -> anyhow::Error {
    if error.chain().any(|cause| cause.is::<std::io::Error>()) { error } else { BadSettings(error).into() }
}
