//! What Pith does, a folder per feature. Pages, API routes and commands are thin doors onto these
//! functions, each of which takes who is asking and checks it.

/// Completes a sea-orm entity. Joins are written out where they are used.
macro_rules! no_relations {
    () => {
        #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
        pub enum Relation {}

        impl ActiveModelBehavior for ActiveModel {}
    };
}

mod access;
pub mod accounts;
pub mod audit;
pub mod backup;
pub mod checks;
pub mod clicks;
mod clock;
pub mod doctor;
pub mod domains;
mod download;
mod error;
mod events;
pub mod exports;
pub mod gate;
pub mod health;
pub mod imports;
mod instance;
pub mod jobs;
pub mod links;
mod mail;
pub mod moderation;
pub mod nodes;
mod outgoing;
mod paging;
mod pith;
mod places;
pub mod policy;
pub mod qr;
pub mod receipts;
pub mod resolve;
pub mod revocation;
mod spreadsheet;
pub mod stats;
mod store;
pub mod supervisor;
mod titles;
pub mod webhooks;
pub mod workspaces;
mod zone;

pub use access::{Actor, Hold, Operator, Role, Scope};
pub use clock::{Clock, Time};
pub use download::Download;
pub use error::{Code, Error, Result, in_one_line};
pub use instance::LinkSettings;
pub use mail::Mailer;
pub use paging::{Page, TableQuery};
pub use pith::{Config, Pith};
pub use places::GeoFile;
pub use store::{Database, OpenError, Part, Schema, Topology, ValkeyUrl, shards};
pub use zone::Zone;
