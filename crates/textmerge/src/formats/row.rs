//! What every row that carries a `status` has in common.

use super::error::Error;
use super::json::patch::Patch;
use super::json::{Node, Object, brief};
use crate::anchor::Status;

/// Whether an earlier run found the row's span deleted, which no later edit undoes.
pub(crate) fn was_deleted(row: &Object) -> bool {
    row.string("status").is_some_and(|status| status == Status::Deleted.as_str())
}

pub(crate) fn row_object(row: Node<'_>) -> Result<Object<'_>, Error> {
    row.object().ok_or_else(|| {
        Error::syntax(format_args!("a row must be an object, not {}", brief(row.raw())))
    })
}

/// Sets `status`. A value that is none of ours, such as a comment's `open`, is kept beside it.
pub(crate) fn set_status(patch: &mut Patch, row: &Object, status: Status) {
    let foreign =
        row.get("status").filter(|old| serde_json::from_str::<Status>(old.raw()).is_err());
    patch.set(row, "status", format_args!("\"{status}\""));
    if let Some(old) = foreign {
        patch.set(row, "previous_status", old.raw());
    }
}
