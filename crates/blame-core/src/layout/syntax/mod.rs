//! What the languages' formatters may change, for blame and for merges.
//!
//! A [`Language`] is an entry of a table. It cuts a text into [`Token`]s, and two texts differ in
//! layout alone if their tokens' keys agree, apart from optional tokens.

// The pipeline: `lex` finds words, marks, strings and comments, and the white space that carries
// meaning. `optional` notes what a formatter may add or drop, and `scan` runs the two. `piece` cuts
// strings and comments further, since those can be wrapped again, and `compare` matches two lists of
// pieces. `skim` finds the places at which a part of a text can be lexed without the rest.

#[cfg(test)]
pub(super) mod cases;
mod chars;
mod compare;
mod detect;
mod language;
mod lex;
mod optional;
pub(super) mod piece;
mod scan;
pub(super) mod skim;
mod table;
#[cfg(test)]
mod tests;
mod token;

pub use language::Language;
use language::Spacing;
pub use token::{Kind, Token};

/// Rises whenever a change of the rules may change an answer, so that stored ones are dropped.
pub const RULES_VERSION: u32 = 2;

impl Language {
    /// Its usual name.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Whether it has a description, and not just the rules that are safe nearly everywhere.
    pub fn is_known(&self) -> bool {
        self.names != Self::unknown().names
    }

    /// Whether its files are mostly running text.
    pub fn is_prose(&self) -> bool {
        self.is_prose
    }

    /// Whether its texts have [`Kind::Indent`] and [`Kind::Dedent`].
    pub fn nests_by_indentation(&self) -> bool {
        use Spacing::{Blocks, Markdown, ReStructuredText, Recipes, Yaml};
        matches!(self.spacing, Blocks | Recipes | Yaml | Markdown | ReStructuredText)
    }

    /// The tokens of a whole text of less than 4 GiB, in order. Only white space lies between them.
    pub fn tokens(&self, text: &[u8]) -> Vec<Token> {
        let mut tokens = scan::scan(self, text);
        for token in &mut tokens {
            if matches!(token.kind, Kind::String | Kind::Comment) {
                token.key = piece::whole_key(text, token);
            }
        }
        tokens
    }

    /// Whether a formatter could have made one whole text of the other.
    pub fn same_but_for_layout(&self, old: &[u8], new: &[u8]) -> bool {
        let pieces = |text: &[u8]| {
            let mut pieces = Vec::with_capacity(text.len() / 4);
            piece::cut(self, text, 0..text.len(), 0, |piece| pieces.push(piece));
            pieces
        };
        old == new || compare::agree(&pieces(old), &pieces(new))
    }

    /// Whether every string and comment ends, the brackets match, and the indentation nests.
    pub fn is_sound(&self, text: &[u8]) -> bool {
        let lexed = lex::lex(self, text);
        lexed.is_sound && compare::brackets_match(&lexed.tokens)
    }
}
