//! The name of a git object.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Error;

/// The SHA-1 or SHA-256 name of a commit, tree, blob or tag.
///
/// It is displayed, parsed and serialized as full-length hexadecimal. A precision abbreviates it.
///
/// ```
/// let id: textmerge::git::ObjectId = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391".parse()?;
/// assert_eq!(format!("{id:.7}"), "e69de29");
/// # Ok::<(), textmerge::git::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) gix::ObjectId);

impl ObjectId {
    /// The 20 or 32 bytes of the hash.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }

    /// The name that is these 20 or 32 bytes.
    #[inline]
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let short = bytes.try_into().map(gix::ObjectId::Sha1);
        short.or_else(|_| bytes.try_into().map(gix::ObjectId::Sha256)).ok().map(Self)
    }

    /// The name that these 40 or 64 hexadecimal digits spell.
    pub(crate) fn from_hex(hex: &[u8]) -> Option<Self> {
        gix::ObjectId::from_hex(hex).ok().map(Self)
    }

    /// Whether this is the all-zero name, which git gives to work that is not committed yet.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Its hexadecimal digits, written to the start of `buffer`.
    pub(in crate::git) fn hex<'a>(&self, buffer: &'a mut [u8; 64]) -> &'a [u8] {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        for (pair, byte) in buffer.chunks_exact_mut(2).zip(self.as_bytes()) {
            pair[0] = DIGITS[usize::from(byte >> 4)];
            pair[1] = DIGITS[usize::from(byte & 15)];
        }
        &buffer[..2 * self.as_bytes().len()]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(str::from_utf8(self.hex(&mut [0; 64])).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_hex(text.as_bytes())
            .ok_or_else(|| Error::InvalidObjectId { text: text.to_owned() })
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Hex;

        impl de::Visitor<'_> for Hex {
            type Value = ObjectId;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object name of 40 or 64 hexadecimal digits")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<ObjectId, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Hex)
    }
}
