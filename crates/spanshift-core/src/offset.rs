//! Offsets whose type names their unit, so that two units cannot be mixed up.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;

/// A distance from the start of a text, in some unit.
///
/// Spans, edits and change sets work in any unit. Use [`ByteOffset`], [`CharOffset`] or
/// [`Utf16Offset`] to have the compiler keep units apart, or `usize` where there is only one.
pub trait Offset: Copy + Ord + Hash + Debug {
    /// The offset that lies `units` from the start.
    fn new(units: usize) -> Self;

    /// How many units lie before this offset.
    fn get(self) -> usize;
}

impl Offset for usize {
    #[inline]
    fn new(units: usize) -> Self {
        units
    }

    #[inline]
    fn get(self) -> usize {
        self
    }
}

/// What an offset counts, for programs that learn it at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Unit {
    /// UTF-8 bytes.
    Byte,
    /// Unicode code points.
    Char,
    /// UTF-16 code units.
    Utf16,
}

impl Unit {
    /// The length of `text` in this unit.
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Byte => text.len(),
            Self::Char => text.chars().count(),
            Self::Utf16 => text.chars().map(char::len_utf16).sum(),
        }
    }
}

impl Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Byte => "bytes",
            Self::Char => "characters",
            Self::Utf16 => "UTF-16 units",
        })
    }
}

/// An [`Offset`] whose type says what it counts, so that it can be converted.
pub trait TextOffset: Offset {
    /// What the offset counts.
    const UNIT: Unit;
}

macro_rules! offset {
    ($(#[$doc:meta])* $name:ident, $unit:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub usize);

        impl Offset for $name {
            #[inline]
            fn new(units: usize) -> Self {
                Self(units)
            }

            #[inline]
            fn get(self) -> usize {
                self.0
            }
        }

        impl TextOffset for $name {
            const UNIT: Unit = Unit::$unit;
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Display::fmt(&self.0, f)
            }
        }
    };
}

offset! {
    /// An offset in UTF-8 bytes, as Rust and Go index strings.
    ByteOffset, Byte
}
offset! {
    /// An offset in Unicode code points, as Python indexes strings.
    CharOffset, Char
}
offset! {
    /// An offset in UTF-16 code units, as JavaScript, Java and most editors index strings.
    Utf16Offset, Utf16
}
