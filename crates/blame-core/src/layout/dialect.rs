//! The little that the text cannot tell and the file's name can.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    General,
    /// JavaScript and its relatives, where closing semicolons and quotes on keys are style.
    Script,
    /// Where the choice of bullet and of emphasis mark is style.
    Markdown,
}

impl Dialect {
    pub(super) fn of(path: &[u8]) -> Self {
        match path.rsplit(|&byte| byte == b'.').next().unwrap_or_default() {
            b"js" | b"jsx" | b"mjs" | b"cjs" | b"ts" | b"tsx" | b"mts" | b"cts" | b"vue"
            | b"svelte" => Self::Script,
            b"md" | b"mdx" | b"markdown" => Self::Markdown,
            _ => Self::General,
        }
    }
}
