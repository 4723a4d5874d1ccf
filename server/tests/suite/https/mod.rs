//! Pith with no proxy in front.

mod acme;
mod own;
mod refusals;
