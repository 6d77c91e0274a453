//! The vocabulary of two texts: what counts as the same token, and what a match of one is worth.

use std::ops::Range;

use foldhash::HashMap;

use super::markup;
use super::normal_form::nfkc;

/// Stands for a word. Tokens are dense from 0, so they index tables.
pub(super) type Token = u32;

/// Evidence that two stretches of text are the same one. Roughly, how surprising their likeness
/// would be by chance.
pub(super) type Bits = f32;

/// A short text says little about how rare its words are, so it counts as this many tokens.
const SMALLEST_SAMPLE: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Letters and digits of a script that puts spaces between words.
    Word,
    /// One grapheme of a script that does not, or of a word too long to be one.
    Letter,
    /// One grapheme of punctuation, or a symbol.
    Mark,
}

pub(super) fn kind_of(first: char) -> Kind {
    match first {
        '\u{0e00}'..='\u{0fff}' // Thai, Lao, Tibetan
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{1950}'..='\u{1b7f}' // Tai scripts, Buginese, Balinese
        | '\u{2e80}'..='\u{312f}' // Radicals, kana, Bopomofo
        | '\u{3190}'..='\u{a4cf}' // Han, Yi
        | '\u{a980}'..='\u{a9ff}' // Javanese
        | '\u{f900}'..='\u{faff}' // Compatibility Han
        | '\u{ff66}'..='\u{ff9f}' // Half-width kana
        | '\u{20000}'..='\u{3ffff}' // More Han
            if first.is_alphanumeric() => Kind::Letter,
        _ if first.is_alphanumeric() => Kind::Word,
        // An emoji says as much as a word does.
        '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}' => Kind::Letter,
        _ => Kind::Mark,
    }
}

/// Appends `text` without the differences that never make it another word: case, Unicode
/// normalization, compatibility forms, character references, and the typography of quotes and dashes.
pub(super) fn fold(text: &str, out: &mut String) {
    let text = &*markup::decode(text);
    if text.is_ascii() {
        let start = out.len();
        out.push_str(text);
        out[start..].make_ascii_lowercase();
        return;
    }
    out.extend(nfkc(text).flat_map(char::to_lowercase).filter_map(|c| match c {
        '‘' | '’' => Some('\''),
        '“' | '”' | '„' => Some('"'),
        '\u{2010}'..='\u{2015}' => Some('-'),
        'ς' => Some('σ'),
        '\u{fe0e}' | '\u{fe0f}' => None,
        _ => Some(c),
    }));
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub(super) kind: Kind,
    pub(super) bits: Bits,
    /// One bit for each of its characters, so that most unlike words are told apart at once.
    pub(super) letters: u64,
    /// How many of those bits are set.
    pub(super) distinct: u8,
}

pub(super) struct Vocabulary {
    tokens: HashMap<Box<str>, Token>,
    /// Short spellings that were seen lately, by hash. Most tokens are found here, unfolded.
    recent: Vec<(u128, Token)>,
    folded: String,
    words: Vec<Word>,
}

impl Vocabulary {
    /// A vocabulary for `len` bytes of text.
    pub(super) fn new(len: usize) -> Self {
        Self {
            tokens: HashMap::default(),
            recent: vec![(0, 0); (len / 16).clamp(16, 1 << 14).next_power_of_two()],
            folded: String::new(),
            words: Vec::new(),
        }
    }

    /// The token for `bytes` of `text`.
    #[inline(always)]
    pub(super) fn intern(&mut self, text: &str, bytes: Range<usize>) -> Token {
        let len = bytes.len();
        let Some(&window) = text.as_bytes()[bytes.start..].first_chunk().filter(|_| len < 16)
        else {
            return self.intern_folded(&text[bytes]);
        };
        // The spelling, under a bit that marks its length.
        let key = u128::from_le_bytes(window) & ((1 << (8 * len)) - 1) | 1 << (8 * len);
        let hash = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (hash >> (64 - self.recent.len().ilog2())) as usize;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.intern_folded(&text[bytes]));
        }
        self.recent[slot].1
    }

    fn intern_folded(&mut self, text: &str) -> Token {
        self.folded.clear();
        fold(text, &mut self.folded);
        if let Some(&token) = self.tokens.get(self.folded.as_str()) {
            return token;
        }
        let token = self.words.len() as Token;
        self.tokens.insert(self.folded.as_str().into(), token);
        let text = &*markup::decode(text);
        let kind = text.chars().next().map_or(Kind::Mark, kind_of);
        let bits = match kind {
            Kind::Word => 3.0 + 2.0 * self.folded.len() as Bits,
            Kind::Letter if text >= "\u{3400}" => 7.0,
            Kind::Letter => 4.0,
            Kind::Mark => 3.0,
        };
        let letters: u64 = self.folded.chars().fold(0, |set, c| set | 1 << (u32::from(c) % 64));
        self.words.push(Word { kind, bits, letters, distinct: letters.count_ones() as u8 });
        token
    }

    /// Each token's word. It is worth what its length allows, or less if it is common in `texts`.
    pub(super) fn finish(mut self, texts: [&[Token]; 2]) -> Vec<Word> {
        let mut counts = vec![0_u32; self.words.len()];
        texts.into_iter().flatten().for_each(|&token| counts[token as usize] += 1);
        let sample = (texts[0].len() + texts[1].len()).max(SMALLEST_SAMPLE) as Bits;
        for (word, count) in self.words.iter_mut().zip(counts) {
            word.bits = word.bits.min((sample / count.max(2) as Bits).log2().clamp(1.0, 13.0));
        }
        self.words
    }
}
