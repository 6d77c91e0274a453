//! What the modules for Python and JavaScript share: ids of either kind, and options by name.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::merge::{Favor, Input, MergeOptions, RenderOptions, Style};

/// The name of a revision or a commit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject, pyo3::IntoPyObject))]
#[serde(
    untagged,
    expecting = "an id must be a string or an integer, in JavaScript of up to 53 bits"
)]
pub(crate) enum Key {
    #[cfg_attr(feature = "python", pyo3(annotation = "str"))]
    Text(String),
    #[cfg_attr(feature = "python", pyo3(annotation = "int"))]
    #[cfg_attr(target_arch = "wasm32", serde(deserialize_with = "safe_integer"))]
    Number(i64),
}

/// JavaScript would round a larger one, which Rust or Python may have saved.
#[cfg(target_arch = "wasm32")]
fn safe_integer<'de, D: serde::Deserializer<'de>>(from: D) -> Result<i64, D::Error> {
    let number = Some(i64::deserialize(from)?).filter(|number| number.unsigned_abs() < 1 << 53);
    number.ok_or_else(|| serde::de::Error::custom("too large"))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{self}'")
    }
}

/// The options of a merge, each as its word on the command line.
#[derive(Deserialize)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject), pyo3(from_item_all))]
pub(crate) struct NamedOptions {
    resolve: String,
    words: bool,
    path: Option<Vec<u8>>,
    algorithm: Option<String>,
    style: String,
    favor: Option<String>,
    /// Ours, the base's and theirs.
    labels: Option<[String; 3]>,
}

impl NamedOptions {
    pub(crate) fn convert(self) -> Result<(MergeOptions, RenderOptions), String> {
        let rules = self.resolve.parse().map_err(|error| format!("{error}"))?;
        let mut merge = MergeOptions::default().words(self.words).resolve(rules);
        if let Some(algorithm) = self.algorithm {
            merge = merge.algorithm(algorithm.parse().map_err(|error| format!("{error}"))?);
        }
        if let Some(path) = self.path {
            merge = merge.path(path);
        }
        let styles =
            [("merge", Style::Merge), ("diff3", Style::Diff3), ("zdiff3", Style::ZealousDiff3)];
        let mut render = RenderOptions::default().style(choose("style", &self.style, &styles)?);
        if let Some(favor) = &self.favor {
            let sides = [("ours", Favor::Ours), ("theirs", Favor::Theirs), ("union", Favor::Union)];
            render = render.favor(choose("favor", favor, &sides)?);
        }
        let inputs = [Input::Ours, Input::Base, Input::Theirs];
        let labels = inputs.into_iter().zip(self.labels.into_iter().flatten());
        Ok((merge, labels.fold(render, |render, (input, label)| render.label(input, label))))
    }
}

/// The value that `name` stands for among the `choices` of `option`.
pub(crate) fn choose<T: Copy>(
    option: &str,
    name: &str,
    choices: &[(&str, T)],
) -> Result<T, String> {
    let chosen = choices.iter().find(|(own, _)| *own == name).map(|(_, value)| *value);
    chosen.ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("unknown {option} '{name}'; use one of {}", names.join(", "))
    })
}
