//! A commit's details in JSON. Text that is not UTF-8 gets replacement characters.

use bstr::ByteSlice;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::{CommitDetails, Signature};

impl Serialize for Signature {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Signature", 4)?;
        fields.serialize_field("name", &self.name.to_str_lossy())?;
        fields.serialize_field("email", &self.email.as_ref().map(|email| email.to_str_lossy()))?;
        fields.serialize_field("time", &self.time)?;
        fields.serialize_field("zone", &self.zone)?;
        fields.end()
    }
}

impl CommitDetails {
    /// Writes them among the other fields of `row`.
    pub(in crate::git) fn serialize_fields<S: SerializeStruct>(
        &self,
        row: &mut S,
    ) -> Result<(), S::Error> {
        row.serialize_field("author", &self.author)?;
        row.serialize_field("committer", &self.committer)?;
        row.serialize_field("summary", &self.summary.to_str_lossy())?;
        row.serialize_field("message", &self.message.to_str_lossy())?;
        row.serialize_field("parents", &self.parents)
    }
}

impl Serialize for CommitDetails {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_struct("CommitDetails", 5)?;
        self.serialize_fields(&mut row)?;
        row.end()
    }
}
