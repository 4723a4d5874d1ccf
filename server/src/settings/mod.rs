//! Every setting is a flag and a variable.

mod environment;
mod error;
mod links;
mod machines;
mod secrets;
mod server;
mod sign_in;
mod storage;

pub use environment::{blaming_variable, file, load_file, misspelt};
pub use error::{BadSettings, blame};
pub use links::Links;
pub use machines::Machines;
pub use server::{GeoIp, Server};
pub use sign_in::SignIn;
pub use storage::Storage;
