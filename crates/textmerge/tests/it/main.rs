//! Integration tests of the library and the command, one module a topic.

mod blame_command;
mod blame_engine;
mod blame_words;
mod commands;
#[cfg(unix)]
mod conflicts;
mod document;
mod document_sync;
mod document_words;
#[cfg(target_os = "linux")]
mod faults;
mod help;
mod history_command;
mod lsp;
mod manual;
mod merge;
mod merge_base;
mod merge_command;
#[cfg(unix)]
mod merge_driver;
mod merge_file;
mod merge_renames;
mod refactoring;
mod report;
mod repository;
mod resolve;
mod resolve_command;
mod revision;
mod shift;
mod support;
mod track;
