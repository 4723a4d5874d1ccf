//! The kinds of device and the systems that can be told apart.

pub const DEVICES: [&str; 5] = ["mobile", "tablet", "desktop", "tv", "console"];
pub const SYSTEMS: [&str; 7] = ["iOS", "Android", "Windows", "macOS", "Linux", "ChromeOS", "BSD"];
