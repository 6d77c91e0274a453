//! A repository's commit-graph: one file, or a chain of them that numbers its commits throughout.

use std::fs;
use std::path::PathBuf;

use super::graph_file::GraphFile;

/// Empty where a repository has none.
#[derive(Default)]
pub(super) struct CommitGraph {
    /// Oldest first, each with the position of its first commit.
    layers: Vec<(u32, GraphFile)>,
    /// Whether every layer has corrected dates. They cannot be compared with levels.
    pub(super) has_corrected_dates: bool,
}

impl CommitGraph {
    /// The graph of the first of the object `directories` that has one. A chain counts as far as its
    /// files are there and well formed.
    pub(super) fn open(directories: &[PathBuf], hash: gix::hash::Kind) -> Self {
        let chain_file = |name: &str| {
            let path = format!("info/commit-graphs/graph-{name}.graph");
            directories.iter().find_map(|objects| GraphFile::open(&objects.join(&path), hash))
        };
        let graphs = directories.iter().map(|objects| {
            if let Some(file) = GraphFile::open(&objects.join("info/commit-graph"), hash) {
                return Self::of([file]);
            }
            let chain = fs::read_to_string(objects.join("info/commit-graphs/commit-graph-chain"));
            Self::of(chain.unwrap_or_default().lines().map_while(chain_file))
        });
        graphs.into_iter().find(|graph| graph.len() > 0).unwrap_or_default()
    }

    fn of(files: impl IntoIterator<Item = GraphFile>) -> Self {
        let mut graph = Self { layers: Vec::new(), has_corrected_dates: true };
        for file in files {
            if usize::from(file.bases) != graph.layers.len() || file.len > (1 << 30) - graph.len() {
                break;
            }
            graph.has_corrected_dates &= file.has_corrected_dates();
            graph.layers.push((graph.len(), file));
        }
        graph
    }

    /// How many commits it holds.
    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.layers.last().map_or(0, |(first, file)| first + file.len)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &GraphFile> {
        self.layers.iter().map(|(_, file)| file)
    }

    pub(super) fn find(&self, id: &[u8]) -> Option<u32> {
        self.layers.iter().find_map(|(first, file)| Some(first + file.find(id)?))
    }

    /// The file that holds `position`, and the commit's number within it.
    #[inline]
    pub(super) fn locate(&self, position: u32) -> Option<(&GraphFile, u32)> {
        let (first, file) = self.layers.iter().find(|(first, file)| position < first + file.len)?;
        Some((file, position - first))
    }

    #[inline]
    pub(super) fn generation(&self, position: u32) -> Option<u64> {
        let (file, nth) = self.locate(position)?;
        if self.has_corrected_dates {
            file.corrected_date(nth)
        } else {
            // Early writers left every level at zero, and a level that hit the top says too little.
            Some(u64::from(file.record(nth).level)).filter(|level| (1..0x3fff_ffff).contains(level))
        }
    }
}
