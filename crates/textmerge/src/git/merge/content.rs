//! Merging three versions of a file, any of which may be missing, binary or a link.

use std::sync::Arc;

use super::policy::Driver;
use super::status::MergeStatus;
use crate::git::store::{Bytes, Mode};
use crate::merge::{Conflict, Favor, Resolution, Settings};

/// A file or a symbolic link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Blob {
    pub(super) mode: Mode,
    pub(super) text: Bytes,
}

impl Blob {
    pub(super) fn into_text(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.text)
    }

    fn is_link(&self) -> bool {
        self.mode == Mode::Link
    }
}

pub(super) type Version = Option<Blob>;

pub(super) struct Combined {
    pub(super) version: Version,
    pub(super) status: MergeStatus,
    pub(super) conflicts: Vec<Conflict>,
    pub(super) resolutions: Vec<Resolution>,
}

impl Combined {
    pub(super) fn without_markers(version: Version, status: MergeStatus) -> Self {
        Self { version, status, conflicts: Vec::new(), resolutions: Vec::new() }
    }
}

/// The value that both sides agree on, or that of the only side that changed.
pub(super) fn obvious<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == theirs || theirs == base { Some(ours) } else { (ours == base).then_some(theirs) }
}

pub(super) fn combine(versions: [Version; 3], settings: &Settings, driver: Driver) -> Combined {
    let [base, ours, theirs] = versions;
    if let Some(version) = obvious(&base, &ours, &theirs) {
        let status = if version.is_some() { MergeStatus::Clean } else { MergeStatus::Deleted };
        return Combined::without_markers(version.clone(), status);
    }
    match (ours, theirs) {
        (Some(ours), Some(theirs)) if ours.is_link() == theirs.is_link() => {
            let base = base.filter(|base| base.is_link() == ours.is_link());
            combine_blobs(base, ours, theirs, settings, driver)
        }
        (ours @ Some(_), Some(_)) => Combined::without_markers(ours, MergeStatus::Type),
        (ours, theirs) => Combined::without_markers(ours.or(theirs), MergeStatus::ModifyDelete),
    }
}

fn combine_blobs(
    base: Version,
    ours: Blob,
    theirs: Blob,
    settings: &Settings,
    driver: Driver,
) -> Combined {
    let mode = obvious(base.as_ref().map(|base| base.mode), Some(ours.mode), Some(theirs.mode));
    let finish = |text: Bytes, conflicts: Vec<Conflict>| {
        let status = match base {
            _ if conflicts.is_empty() && mode.is_some() => MergeStatus::Clean,
            Some(_) => MergeStatus::Content,
            None => MergeStatus::AddAdd,
        };
        let version = Some(Blob { mode: mode.flatten().unwrap_or(ours.mode), text });
        Combined { conflicts, ..Combined::without_markers(version, status) }
    };
    let base_text = base.as_ref().map(|base| &base.text);
    if let Some(Some(text)) = obvious(base_text, Some(&ours.text), Some(&theirs.text)) {
        return finish(text.clone(), Vec::new());
    }
    let mut settings = settings.clone();
    if driver == Driver::Union {
        settings.render.favor = Some(Favor::Union);
    }
    let texts = [base_text.map_or(&[][..], |text| text), &ours.text, &theirs.text];
    let has_lines = driver != Driver::Binary && !ours.is_link();
    match (has_lines.then(|| settings.run(texts)), settings.render.favor) {
        (Some(Ok(merged)), _) => Combined {
            resolutions: merged.resolutions,
            ..finish(Arc::new(merged.text), merged.conflicts)
        },
        (_, Some(Favor::Ours)) => finish(ours.text.clone(), Vec::new()),
        (_, Some(Favor::Theirs)) => finish(theirs.text, Vec::new()),
        _ => Combined::without_markers(Some(ours), MergeStatus::Binary),
    }
}
