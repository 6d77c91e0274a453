//! The settings of `git -c`, which outrank every file.

use std::env;

use bstr::{BString, ByteSlice, ByteVec};
use gix::config::file::Metadata;
use gix::config::{File, KeyRef, Source};

use crate::git::Error;

/// A key, and its value unless it stands alone for true.
type Setting = (BString, Option<BString>);

/// Appends what a git that started us was given, and then each `key=value` of `own`.
pub(super) fn append(file: &mut File, own: &[BString]) -> Result<(), Error> {
    let inherited = env::var_os("GIT_CONFIG_PARAMETERS").unwrap_or_default();
    let inherited = split_parameters(&Vec::from_os_str_lossy(&inherited));
    for (key, value) in inherited.into_iter().chain(own.iter().map(|word| split(word))) {
        let added = KeyRef::parse_unvalidated(key.as_bstr()).and_then(|key| {
            let subsection = key.subsection_name.map(BString::from);
            let section = file.new_section_with_meta(
                key.section_name,
                subsection,
                Metadata::from(Source::Cli),
            );
            section.ok()?.push(key.value_name, value.as_ref().map(|v| v.as_bstr())).ok().map(drop)
        });
        added.ok_or_else(|| Error::other("invalid key", format!("'{key}' is not SECTION.NAME")))?;
    }
    Ok(())
}

fn split(word: &[u8]) -> Setting {
    word.split_once_str("=").map_or((word.into(), None), |(key, v)| (key.into(), Some(v.into())))
}

/// Reads `GIT_CONFIG_PARAMETERS`, through which git hands its `-c` options to hooks and aliases.
/// Its words are quoted as for a shell: `'key'='value'`, `'key'=` for true, or `'key=value'`.
fn split_parameters(text: &[u8]) -> Vec<Setting> {
    let mut settings = Vec::new();
    let (mut key, mut word) = (None::<Vec<u8>>, None::<Vec<u8>>);
    let mut bytes = text.iter().copied().chain([b' ']);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\'' => {
                word.get_or_insert_default().extend(bytes.by_ref().take_while(|&b| b != b'\''))
            }
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            b'=' => key = word.take(),
            _ if !byte.is_ascii_whitespace() => word.get_or_insert_default().push(byte),
            _ => settings.extend(match (key.take(), word.take()) {
                (Some(key), value) => Some((key.into(), value.map(BString::from))),
                (None, word) => word.as_deref().map(split),
            }),
        }
    }
    settings
}

#[cfg(test)]
mod tests {
    #[test]
    fn parameters_are_unquoted() {
        let text = br"'a.b'='x y' 'c.d'=  'e.f'='' 'g.h=it'\''s' 'i.j=k.l'='m'";
        let expected = [
            ("a.b", Some("x y")),
            ("c.d", None),
            ("e.f", Some("")),
            ("g.h", Some("it's")),
            ("i.j=k.l", Some("m")),
        ];
        let expected = expected.map(|(key, value)| (key.into(), value.map(Into::into)));
        assert_eq!(super::split_parameters(text), expected);
    }
}
