//! Word authorship: each rule on a small case, and all of them against a slow model.

mod model;
mod rules;
