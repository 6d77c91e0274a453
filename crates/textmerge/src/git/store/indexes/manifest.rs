//! The file that names each index's layers. Replacing it is what changes the indexes.

use std::path::Path;
use std::sync::Arc;

use blame_core::diff::{self, Whitespace};
use blame_core::index::{Index, OpenError};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::git::store::map::{Mmap, map};

pub(super) const FILE: &str = "manifest";
pub(super) const LAYER_ENDING: &str = ".layer";
const VERSION: u32 = 1;

/// The first bytes of a hash of `bytes`.
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    let hash = <sha1::Sha1 as sha1::Digest>::digest(bytes);
    hash[..8].iter().fold(0, |digest, &byte| digest << 8 | u64::from(byte))
}

/// One index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListedIndex {
    pub(crate) kind: IndexKind,
    /// Stands for the grafts, replace refs and shallow cuts that it was built under.
    pub(super) history: u64,
    /// The digest of each layer, lowest first.
    pub(super) layers: Vec<u64>,
}

impl ListedIndex {
    pub(super) fn layer_name(digest: u64) -> String {
        format!("{digest:016x}{LAYER_ENDING}")
    }

    /// An index of this kind that has no commits.
    pub(crate) fn empty(&self) -> Index {
        let ManifestRow { history, algorithm, ignore_whitespace, indent_heuristic, layout, .. } =
            self.row();
        let layout = layout.unwrap_or_default();
        let facts =
            format!("{history} {algorithm} {ignore_whitespace} {indent_heuristic} {layout}");
        Index::new(digest(facts.as_bytes()))
    }

    pub(super) fn open(&self, folder: &Path) -> Result<Index, Unusable> {
        self.open_and_tell(folder, |_| {})
    }

    /// As [`open`](Self::open), and shows `mapped` each layer's file.
    pub(super) fn open_and_tell(
        &self,
        folder: &Path,
        mut mapped: impl FnMut(&Arc<Mmap>),
    ) -> Result<Index, Unusable> {
        struct Shared(Arc<Mmap>);
        impl AsRef<[u8]> for Shared {
            #[inline]
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        let mut index = self.empty();
        for &layer in &self.layers {
            let file = Arc::new(map(&folder.join(Self::layer_name(layer)))?);
            mapped(&file);
            index.push(Shared(file))?;
        }
        Ok(index)
    }

    fn row(&self) -> ManifestRow {
        let diff = self.kind.diff;
        ManifestRow {
            history: format!("{:016x}", self.history),
            algorithm: diff.get_algorithm().to_string(),
            ignore_whitespace: diff.get_whitespace() == Whitespace::Ignore,
            indent_heuristic: diff.get_indent_heuristic(),
            layout: self.kind.layout.clone(),
            layers: self.layers.iter().map(|layer| format!("{layer:016x}")).collect(),
        }
    }

    fn of(row: ManifestRow) -> Option<Self> {
        let number = |hex: &String| u64::from_str_radix(hex, 16).ok();
        let diff = diff::Options::default()
            .algorithm(row.algorithm.parse().ok()?)
            .ignore_whitespace(row.ignore_whitespace)
            .indent_heuristic(row.indent_heuristic);
        Some(Self {
            kind: IndexKind { diff, layout: row.layout },
            history: number(&row.history)?,
            layers: row.layers.iter().map(number).collect::<Option<_>>()?,
        })
    }
}

/// Why the indexes cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error(transparent)]
    Malformed(#[from] OpenError),
    #[error("it cannot be read ({0})")]
    Unreadable(#[from] std::io::Error),
}

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    version: u32,
    indexes: T,
}

#[derive(Serialize, Deserialize)]
struct ManifestRow {
    history: String,
    algorithm: String,
    ignore_whitespace: bool,
    indent_heuristic: bool,
    layout: Option<String>,
    layers: Vec<String>,
}

/// A line of JSON, and a line with its digest.
pub(super) fn write(indexes: &[ListedIndex]) -> Vec<u8> {
    let indexes: Vec<_> = indexes.iter().map(ListedIndex::row).collect();
    let json = serde_json::to_string(&Manifest { version: VERSION, indexes });
    let json = json.expect("it has only strings and numbers");
    format!("{json}\n{:016x}\n", digest(json.as_bytes())).into()
}

pub(super) fn parse(bytes: &[u8]) -> Result<Vec<ListedIndex>, OpenError> {
    let (json, sum) = bytes.split_once_str("\n").ok_or(OpenError::Damaged)?;
    let manifest = serde_json::from_slice::<Manifest<&serde_json::value::RawValue>>(json);
    let Manifest { version, indexes } = manifest.map_err(|_| OpenError::Damaged)?;
    if version != VERSION {
        return Err(OpenError::Version(version));
    }
    let is_intact = sum == format!("{:016x}\n", digest(json)).as_bytes();
    let rows = serde_json::from_str::<Vec<ManifestRow>>(indexes.get()).ok().filter(|_| is_intact);
    rows.and_then(|rows| rows.into_iter().map(ListedIndex::of).collect()).ok_or(OpenError::Damaged)
}

/// What decides the diffs that an index stores. Each kind has an index of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct IndexKind {
    pub(crate) diff: diff::Options,
    /// Names the rules of `--ignore-format`, if their verdicts are stored too.
    pub(crate) layout: Option<String>,
}

impl IndexKind {
    /// Whether it has all that an index of the kind `other` has.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.diff == other.diff && (other.layout.is_none() || self.layout == other.layout)
    }
}
