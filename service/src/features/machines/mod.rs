//! What admins see and decide of the nodes, their jobs and the shards’ regions.

pub mod jobs;
pub mod nodes;
pub mod regions;
pub mod shards;
pub(crate) mod shortage;
