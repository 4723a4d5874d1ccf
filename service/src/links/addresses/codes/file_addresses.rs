use domain::address::fold;

/// The addresses of a file that is being imported. A code made for an early row mustn't take a later row's.
#[derive(Default)]
pub(crate) struct FileAddresses(Vec<u32>);

impl FileAddresses {
    /// Only one that could be a code is kept.
    pub fn add(&mut self, spelling: &str) {
        if !spelling.is_empty() && spelling.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.0.push(hash(spelling));
        }
    }

    /// Comes between adding and asking.
    pub fn sorted(mut self) -> Self {
        self.0.sort_unstable();
        self
    }

    pub(super) fn may_have(&self, code: &str) -> bool {
        self.0.binary_search(&hash(code)).is_ok()
    }
}

fn hash(spelling: &str) -> u32 {
    crc32fast::hash(fold(spelling).as_bytes())
}
