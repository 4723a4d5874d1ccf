//! Numbers and times as people read them.

use leptos::prelude::*;
use service::Time;

use super::rendering::Rendering;

/// `12,345`
pub fn grouped(number: i64) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1_000), number % 1_000)
    }
}

/// `1 link`, `2 links`
pub fn count(number: impl TryInto<i64>, thing: &str) -> String {
    let number = number.try_into().unwrap_or(i64::MAX);
    format!("{} {thing}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// In UTC, until a script puts it in the viewer's zone.
#[component]
pub fn Moment(at: Time) -> impl IntoView {
    view! { <time datetime=at.to_string()>{at.in_words()}</time> }
}

#[component]
pub fn Age(at: Time) -> impl IntoView {
    let minutes = Rendering::read(|page| page.pith.store.now()).since(at).as_secs() / 60;
    let units = [(525_600, "year"), (43_800, "month"), (1_440, "day"), (60, "hour"), (1, "minute")];
    let largest = units.into_iter().find(|(size, _)| minutes >= *size);
    let age =
        largest.map_or("just now".into(), |(size, unit)| format!("{} ago", count(minutes / size, unit)));
    view! { <time datetime=at.to_string() title=at.in_words()>{age}</time> }
}
