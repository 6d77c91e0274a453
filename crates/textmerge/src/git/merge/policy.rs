//! What git's settings and a path's attributes say about merging it.

use crate::git::repo::content::{Attribute, Attributes};
use crate::git::{Config, Error, Repository};
use crate::merge::{MergeOptions, RenderOptions, Settings};

/// Git's built-in merge drivers. A driver that is a program is never run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Driver {
    Text,
    Binary,
    Union,
}

#[derive(Debug)]
pub(super) struct Policy {
    pub(super) settings: Settings,
    pub(super) driver: Driver,
}

impl Policy {
    /// The caller's options come first.
    pub(super) fn new(
        repository: &Repository,
        path: &[u8],
        options: &MergeOptions,
        render: &RenderOptions,
    ) -> Result<Self, Error> {
        let config = repository.config();
        let mut attributes = Attributes::new(repository)?;
        let (mut options, mut render) = (options.clone(), render.clone());
        options.algorithm = options.algorithm.or(config.diff_algorithm()?);
        options.path.get_or_insert_with(|| path.to_vec());
        render.style = render.style.or(config.conflict_style()?);
        if let Attribute::Value(size) = attributes.get(path, "conflict-marker-size")? {
            let size = str::from_utf8(&size).ok().and_then(|size| size.parse().ok());
            render.marker_size = render.marker_size.or(size.filter(|&size| size > 0));
        }
        let name = match attributes.get(path, "merge")? {
            Attribute::Set => b"text".to_vec(),
            Attribute::Unset => b"binary".to_vec(),
            Attribute::Value(name) => name.into(),
            Attribute::Unspecified => config.bytes("merge.default").unwrap_or_default(),
        };
        let driver = match &name[..] {
            b"binary" => Driver::Binary,
            b"union" => Driver::Union,
            _ => Driver::Text,
        };
        Ok(Self { settings: Settings::new(&options, &render), driver })
    }
}

pub(super) fn follows_renames(config: &Config) -> Result<bool, Error> {
    for key in ["merge.renames", "diff.renames"] {
        if config.string(key).is_some_and(|value| value.to_ascii_lowercase().starts_with("cop")) {
            return Ok(true);
        }
        if let Some(follows) = config.boolean(key)? {
            return Ok(follows);
        }
    }
    Ok(true)
}
