//! What editors and review bots ask for.

pub(crate) mod hints;
pub(crate) mod history;
pub(crate) mod open_files;
pub(crate) mod review;
mod server;
