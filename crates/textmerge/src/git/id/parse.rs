//! Reading an object name from text.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use super::ObjectId;
use crate::git::Error;

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        gix::ObjectId::from_hex(text.as_bytes())
            .map(Self)
            .map_err(|_| Error::InvalidObjectId { text: text.to_owned() })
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
