#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingError {
    #[error("PITH_CODE_LENGTH must be from 4 to 12, and PITH_CODE_MAX_LENGTH from there to 12")]
    Lengths,
    #[error("the hash strategy has 32 bits, so it gives at most 6 characters; for more, use hash-chain")]
    HashTooLong,
    #[error("choose random, hash, hash-chain, salted-hash or sequence")]
    Strategy,
    #[error("write a class as k/n, such as 0/3, where k is below n and n is at most 1,000")]
    Class,
}
