//! Small repositories, and running git and textmerge side by side in them.
//!
//! Git is the one that `REF_GIT` names, or else the one on the path.

mod process;
mod repo;

pub(crate) use process::{
    Output, assert_agrees, assert_exits_alike, git_at_least, git_command, run, run_with_input,
    textmerge_command,
};
pub(crate) use repo::{Commit, EPOCH, Repo, lines, replace};
