//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use bstr::ByteVec;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_');

/// The file that `uri` names, if it is one on this machine.
pub(super) fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let mut bytes: Vec<u8> = percent_decode_str(rest).collect();
    if cfg!(windows) && matches!(bytes[..], [b'/', _, b':', ..]) {
        bytes.remove(0);
    }
    bytes.into_path_buf().ok().filter(|path| path.is_absolute())
}

pub(super) fn from_path(path: &Path) -> String {
    let bytes = with_slashes(path);
    let slash = if bytes.starts_with(b"/") { "" } else { "/" };
    format!("file://{slash}{}", percent_encode(&bytes, ESCAPED))
}

fn with_slashes(path: &Path) -> Vec<u8> {
    let separator = |byte| if byte == std::path::MAIN_SEPARATOR as u8 { b'/' } else { byte };
    Vec::from_path_lossy(path).iter().copied().map(separator).collect()
}
