//! Every setting is a flag and a variable.

mod environment;
mod error;
mod https;
mod links;
mod machines;
mod secrets;
mod server;
mod sign_in;
mod storage;

pub use environment::{file, load_file, misspelt, name_variable};
pub use error::{BadSettings, mark_bad_settings};
pub use https::Https;
pub use links::Links;
pub use machines::Machines;
pub use server::{GeoIp, Server};
pub use sign_in::SignIn;
pub use storage::Storage;
