//! What Prometheus is told.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use service::runtime::health::Readings;

/// The `door` label of each [`RequestKind`].
const KINDS: [&str; 3] = ["visitor", "api", "page"];
const CLASSES: [&str; 4] = ["2xx", "3xx", "4xx", "5xx"];

#[derive(Clone, Copy)]
pub enum RequestKind {
    Visitor,
    Api,
    Page,
}

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Traffic {
    requests: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    /// The families' members by kind, so that counting a redirect hashes nothing.
    members: [([Counter; CLASSES.len()], Histogram); KINDS.len()],
}

impl Default for Traffic {
    fn default() -> Self {
        let requests = Family::default();
        let latency: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0001, 4.0, 9)));
        let members = KINDS.map(|kind| {
            let by_class =
                CLASSES.map(|class| requests.get_or_create_owned(&[("door", kind), ("status", class)]));
            (by_class, latency.get_or_create_owned(&[("door", kind)]))
        });
        Self { requests, latency, members }
    }
}

impl Traffic {
    pub fn observe(&self, kind: RequestKind, status: StatusCode, took: Duration) {
        let (by_class, latency) = &self.members[kind as usize];
        by_class[usize::from(status.as_u16() / 100).clamp(2, 5) - 2].inc();
        latency.observe(took.as_secs_f64());
    }

    pub fn render(&self, readings: Readings) -> String {
        let Readings { database_up, cache, journal, tasks, snapshot, room, .. } = readings;
        let mut registry = Registry::with_prefix("pith");
        registry.register("requests", "Requests answered", self.requests.clone());
        registry.register(
            "request_duration_seconds",
            "Time from a request's headers to its answer",
            self.latency.clone(),
        );

        let lost = Family::<[(&str, String); 1], Counter>::default();
        for (cause, clicks) in journal.lost {
            lost.get_or_create(&[("cause", cause.name())]).inc_by(clicks);
        }
        registry.register("clicks_lost", "Clicks that couldn't be kept", lost);
        let answers = Family::<[(&str, &str); 1], Counter>::default();
        for (source, count) in cache.answers {
            answers.get_or_create(&[("source", source)]).inc_by(count);
        }
        registry.register("cache_fills", "Misses that were answered with a link, by who had it", answers);
        let up = Family::<[(&str, String); 1], Gauge>::default();
        let panics = Family::<[(&str, String); 1], Counter>::default();
        for (task, state) in tasks {
            up.get_or_create(&[("task", task.name())]).set((!state.is_down).into());
            panics.get_or_create(&[("task", task.name())]).inc_by(state.panics);
        }
        registry.register("task_up", "Whether a background task is running steadily", up);
        registry.register("task_panics", "Times that a background task has panicked", panics);

        for (name, help, count) in [
            ("clicks_journalled", "Clicks written to the journal", journal.clicks),
            ("cache_hits", "Addresses answered from memory", cache.hits),
            ("cache_misses", "Addresses that weren't in memory", cache.misses),
            ("cache_lookups", "Misses that were looked up in the database", cache.lookups),
        ] {
            registry.register(name, help, ConstCounter::new(count));
        }
        let gauges = [
            ("database_up", "Whether the database is answering", f64::from(u8::from(database_up))),
            ("cache_entries", "Addresses in memory", cache.entries as f64),
            ("cache_bytes", "Memory that cached addresses count for", cache.bytes as f64),
            ("journal_backlog_bytes", "Journal that is still to be counted", journal.backlog_bytes as f64),
            (
                "journal_backlog_age_seconds",
                "How long counting has been behind",
                journal.backlog_age.as_secs_f64(),
            ),
            ("journal_limit_bytes", "The most that the journal can hold", journal.limit_bytes as f64),
            (
                "journal_reserve_clicks",
                "About how many clicks fit in what is left of the reserve",
                journal.reserve.clicks() as f64,
            ),
            (
                "journal_reserve_in_use",
                "Whether clicks are going to the reserve",
                f64::from(u8::from(journal.reserve.is_in_use)),
            ),
            (
                "backup_interval_seconds",
                "Time between scheduled backups, or 0",
                readings.backup_interval.as_secs_f64(),
            ),
        ];
        let if_known = [
            ("jobs_due", "Jobs waiting to run", readings.jobs_due),
            ("jobs_failing", "Jobs whose last try failed", readings.jobs_failing),
            (
                "snapshot_whole",
                "Whether this node has every link on its disk",
                snapshot.map(|it| it.is_whole.into()),
            ),
            ("snapshot_bytes", "Disk that the snapshot of the links takes", snapshot.map(|it| it.bytes)),
            ("disk_free_bytes", "Room on the journal's disk", room.map(|room| room.free)),
            (
                "disk_low",
                "Whether that is under a tenth of the disk and 1 GiB",
                room.map(|room| room.is_low().into()),
            ),
            (
                "certificate_life_seconds",
                "What is left of the certificate that runs out first",
                readings.certificate_life.map(|life| life.as_secs()),
            ),
            (
                "backup_age_seconds",
                "Time since the last good backup",
                readings.backup_age.map(|age| age.as_secs()),
            ),
        ];
        let known = if_known.into_iter().filter_map(|(name, help, count)| Some((name, help, count? as f64)));
        for (name, help, value) in gauges.into_iter().chain(known) {
            registry.register(name, help, ConstGauge::new(value));
        }
        let mut page = String::new();
        text::encode(&mut page, &registry).expect("a string takes any write");
        page
    }
}
