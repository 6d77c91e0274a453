//! How many digits of a commit's name are shown.

use super::BlameStyle;
use crate::git::{Config, Error, ObjectId, Repository};

const SHORTEST: usize = 4;
const USUAL: usize = 7;
/// Room for the longest name and every mark.
const LONGEST: usize = 67;

/// The length that the style asks for, or else one at which each of `commits` is unique.
pub(super) fn length(
    repository: &Repository,
    style: &BlameStyle,
    commits: impl Iterator<Item = ObjectId>,
) -> Result<usize, Error> {
    let store = repository.store()?;
    match style.abbrev {
        Some(0) => return Ok(store.reader().hash_kind().len_in_hex()),
        Some(length) => return Ok(length.clamp(SHORTEST, LONGEST)),
        None => {}
    }
    // Among 2^n objects, two are expected to share 2n bits.
    let by_size = || (store.packed_objects().max(1).ilog2() as usize + 1).div_ceil(2).max(USUAL);
    let least = configured(repository.config())?.unwrap_or_else(by_size);
    Ok(least.max(store.longest_shared_prefix(&mut commits.collect::<Vec<_>>()) + 1))
}

/// `core.abbrev`; `None` for `auto`.
fn configured(config: &Config) -> Result<Option<usize>, Error> {
    const KEY: &str = "core.abbrev";
    let Some(value) = config.string(KEY) else { return Ok(None) };
    match value.to_ascii_lowercase().as_str() {
        "auto" => Ok(None),
        // The length of the longest kind of name, so a SHA-1 loses no digit to a mark.
        "" | "no" | "off" | "false" => Ok(Some(64)),
        _ => match config.integer(KEY)?.and_then(|length| usize::try_from(length).ok()) {
            Some(length @ SHORTEST..) => Ok(Some(length.min(LONGEST))),
            _ => Err(Error::InvalidConfig { key: KEY.into(), value, expected: "length" }),
        },
    }
}
