//! What is said once entries have been pasted into a list.

use service::features::moderation::Added;

use crate::ui::count;

pub fn summary(added: Added, thing: &str) -> String {
    match added.already_listed {
        0 => format!("Added {}.", count(added.new, thing)),
        known => format!("Added {}. The list already had {}.", count(added.new, thing), count(known, thing)),
    }
}
