//! Letters as they are compared in names: in lower case, and without accents.

use unicode_normalization::char::decompose_compatible;

/// Appends to `text` what `c` counts as.
pub(crate) fn push_folded(text: &mut String, c: char) {
    if c.is_ascii() {
        return text.push(c.to_ascii_lowercase());
    }
    decompose_compatible(c, |part| match part {
        '\u{300}'..='\u{36f}' => {}
        // In capitals these are `SS` and `Σ`.
        'ß' => text.push_str("ss"),
        'ς' => text.push('σ'),
        _ => text.extend(part.to_lowercase()),
    });
}
