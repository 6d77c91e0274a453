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

macro_rules! offset {
    ($(#[$doc:meta])* $name:ident) => {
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

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Display::fmt(&self.0, f)
            }
        }
    };
}

offset! {
    /// An offset in UTF-8 bytes, as Rust and Go index strings.
    ByteOffset
}
offset! {
    /// An offset in Unicode code points, as Python indexes strings.
    CharOffset
}
offset! {
    /// An offset in UTF-16 code units, as JavaScript, Java and most editors index strings.
    Utf16Offset
}
