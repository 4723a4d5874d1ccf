//! Names a visitor's system and device. Statistics and rules store these names, so none ever changes.

/// Browsers have frozen these marks. The first that fits is taken, since some systems pose as others.
const SYSTEMS: [(&str, &str); 8] = [
    ("Windows", "windows phone"),
    ("Android", "android|; adr "),
    ("iOS", "iphone|ipad|ipod|; ios |dv(iph"),
    ("Windows", "windows"),
    ("ChromeOS", "; cros "),
    ("macOS", "macintosh|mac os x"),
    ("BSD", "bsd"),
    ("Linux", "linux"),
];

const TELEVISIONS: &str = "smart-tv|smarttv|android tv|google tv|googletv|hbbtv|; aft|crkey|bravia|web0s";
const CONSOLES: &str = "nintendo|playstation| xbox";
const OTHER_PHONES: &str = "mobile|midp|blackberry|symbian|windows phone";

fn has_any(agent: &str, marks: &str) -> bool {
    marks.split('|').any(|mark| agent.contains(mark))
}

/// `agent` is in lower case.
pub(super) fn system(agent: &str) -> &'static str {
    SYSTEMS.iter().find(|(_, marks)| has_any(agent, marks)).map_or("", |(name, _)| name)
}

/// `agent` is in lower case.
pub(super) fn device(agent: &str, system: &str) -> &'static str {
    match system {
        _ if has_any(agent, TELEVISIONS) => "tv",
        _ if has_any(agent, CONSOLES) => "console",
        "iOS" if agent.contains("ipad") => "tablet",
        "Android" if !agent.contains("mobile") => "tablet",
        "iOS" | "Android" => "mobile",
        _ if has_any(agent, OTHER_PHONES) => "mobile",
        "" => "",
        _ => "desktop",
    }
}
