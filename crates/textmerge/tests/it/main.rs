//! Integration tests of the library and the command, one module a topic.

mod repository;
mod support;
