//! Makes concurrent misses on one spelling take turns, so that the first one's query serves the rest.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::cache::Tick;

/// Holds the start of the last query that found nothing, which answers whoever arrived before it.
type Turn = Arc<tokio::sync::Mutex<Option<Tick>>>;

#[derive(Default)]
pub(super) struct Flights(Mutex<HashMap<String, (usize, Turn)>>);

pub(super) struct Flight<'a> {
    flights: &'a Flights,
    spelling: &'a str,
    turn: Turn,
}

impl Flights {
    pub fn join<'a>(&'a self, spelling: &'a str) -> Flight<'a> {
        let mut flights = self.0.lock();
        let (members, turn) = flights.entry(spelling.to_owned()).or_default();
        *members += 1;
        Flight { flights: self, spelling, turn: turn.clone() }
    }
}

impl Flight<'_> {
    pub async fn turn(&self) -> tokio::sync::MutexGuard<'_, Option<Tick>> {
        self.turn.lock().await
    }
}

impl Drop for Flight<'_> {
    fn drop(&mut self) {
        let mut flights = self.flights.0.lock();
        match flights.get_mut(self.spelling) {
            Some((members @ 2.., _)) => *members -= 1,
            _ => drop(flights.remove(self.spelling)),
        }
    }
}
