//! What the real binary does when things break around it.

mod connections;
mod crashes;
mod following;
mod journal;
mod outages;
