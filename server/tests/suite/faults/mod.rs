//! What the real binary does when things break around it.

mod clock;
mod connections;
mod crashes;
mod damage;
mod following;
mod full_disk;
mod journal;
mod outages;
mod restarts;
mod snapshot;
mod sockets;
mod tasks;
