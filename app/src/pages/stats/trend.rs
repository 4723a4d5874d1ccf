use leptos::prelude::*;
use service::statistics::TREND_DAYS;

use crate::ui::count;

/// The small chart in a link's row: a bar for each of the last days, against the highest of them.
pub fn trend(days: [i64; TREND_DAYS]) -> AnyView {
    let highest = days.into_iter().max().unwrap_or(0).max(1);
    let bar = |(at, clicks): (usize, i64)| {
        format!("M{} 20v-{}", at * 4 + 2, (clicks * 18 + highest - 1) / highest + 1)
    };
    let bars = |is_clicked| -> String {
        days.into_iter().enumerate().filter(|(_, clicks)| (*clicks > 0) == is_clicked).map(bar).collect()
    };
    let label = format!("{} in the last {TREND_DAYS} days", count(days.iter().sum::<i64>(), "click"));
    view! {
        <svg class="trend" viewBox=format!("0 0 {} 20", TREND_DAYS * 4) role="img" aria-label=label>
            <path class="idle" d=bars(false) />
            <path d=bars(true) />
        </svg>
    }
    .into_any()
}
