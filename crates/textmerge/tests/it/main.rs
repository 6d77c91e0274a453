//! Integration tests of the library and the command, one module a topic.

mod blame_command;
mod blame_engine;
mod merge;
mod merge_base;
mod merge_file;
mod repository;
mod revision;
mod support;
