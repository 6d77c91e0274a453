//! The native half of the npm package, whose other half is in `js/`.
//!
//! Each entry point of the package is a build with other features, so that it holds only its own
//! code and tables. Offsets count UTF-16 units. Texts and offsets cross as they are, and all else
//! as JSON.

// wasm-bindgen exports only what is `pub`.
#![allow(unreachable_pub)]

#[cfg(feature = "wasm-anchor")]
mod anchor;
#[cfg(feature = "wasm-anchor")]
mod changes;
#[cfg(feature = "wasm")]
mod history;
#[cfg(feature = "wasm-merge")]
mod merge;

type Outcome<T> = Result<T, wasm_bindgen::JsError>;
