//! What each piece of evidence for a span's place is worth.
//!
//! A score is the natural logarithm of a place's odds against the span being gone. The weights were
//! fitted together, by logistic regression over the places of each span, on three kinds of case that
//! docs/performance.md describes under "Re-anchoring": the real edits that were tuned on, generated
//! edits of the same pages at a fifth of their weight, and this crate's tests at six times it. Real
//! edits of links seldom reorder a sentence, so a fit on those alone loses words that change places.
//!
//! Other evidence added next to nothing on repositories that were left out of the fit: the order of
//! the context, the ratio of the lengths, and new clauses within a place.
//!
//! A count is taken by its square root, so that the tenth added word costs less than the first.

pub(super) type Score = f32;

/// The sum of weights, each times its evidence.
pub(super) fn weigh<const N: usize>(terms: [(f32, f32); N]) -> Score {
    terms.into_iter().map(|(weight, evidence)| weight * evidence).sum()
}

/// A place with nothing for or against it.
pub(super) const ANY_PLACE: f32 = -5.1;

// What a place has of the span.

/// The bits of the span's tokens that it has.
pub(super) const HELD: f32 = 0.45;
/// The share of the span that it has only in another spelling.
pub(super) const RESPELLED_SHARE: f32 = -1.87;
/// The share of the span's tokens that still come after their predecessor.
pub(super) const IN_ORDER: f32 = 2.75;
/// The share that come straight after it.
pub(super) const IN_STEP: f32 = 2.24;
/// It is the span letter for letter, however the words are divided.
pub(super) const INTACT: f32 = 2.37;

// What else it has.

/// The words that the span did not have.
pub(super) const ADDED_WORDS: f32 = -0.59;
/// The same for marks that do not come in pairs.
pub(super) const ADDED_MARKS: f32 = -0.52;
/// The lines that it has more than the span.
pub(super) const ADDED_LINES: f32 = -3.84;
/// It goes on past an end of the span that survives, times the share of the span that it has.
pub(super) const OVERRUNS: f32 = -1.89;
/// The tokens that are linked to other text.
pub(super) const CLAIMED: f32 = -2.81;
/// Those as a share of the place.
pub(super) const CLAIMED_SHARE: f32 = -4.23;

// Its form.

/// It has one bracket, quote or backtick of a pair, and the span had not.
pub(super) const LEFT_OPEN: f32 = -3.62;
/// It starts and ends with such a pair.
pub(super) const ENCLOSED: f32 = 2.39;
/// It and the span are whole lines.
pub(super) const WHOLE_LINE: f32 = 1.04;
/// It and the span are whole items, and the span has several words.
pub(super) const LONG_ITEM: f32 = 2.85;
/// The added words, if both are whole items.
pub(super) const ITEM_ADDED: f32 = 0.49;
/// It is a whole item that has the span intact after new words.
pub(super) const ITEM_PREFIXED: f32 = 4.38;

// Where it is.

/// It is all that stands between the span's old neighbours.
pub(super) const SUBSTITUTE: f32 = 1.63;
/// The logarithm of how far its nearer end is from where the links point.
pub(super) const DISTANCE: f32 = -1.02;
/// That times the share of the span that it has, since an intact span may be anywhere.
pub(super) const DISTANCE_HELD: f32 = 0.75;
/// The share of the span's company that is in its sentence.
pub(super) const KEPT_COMPANY: f32 = 2.72;
/// That again if the span is intact there, as when a sentence is put in another order.
pub(super) const INTACT_IN_COMPANY: f32 = 2.3;
/// The share of the company that is not.
pub(super) const LOST_COMPANY: f32 = -1.7;
/// That again if a name or a number of the span is missing, as `Oslo` is from `University of Lima`.
pub(super) const OTHER_NAME: f32 = -2.96;

// Each of its ends.

/// The token outside it is the span's old neighbour.
pub(super) const SAME_NEIGHBOUR: f32 = 1.55;
/// The token inside it is the one that the span had there, or resembles it.
pub(super) const SAME_OUTERMOST: f32 = 1.2;
/// That token is a capitalized word or a number that the span did not have.
pub(super) const ADDED_NAME: f32 = 1.24;
/// It is a new mark that has no partner.
pub(super) const LONE_MARK: f32 = -2.06;
/// It is a new short word, at the start and at the end.
pub(super) const SHORT_OUTERMOST: [f32; 2] = [-1.4, -1.24];
/// The end cuts a path, a compound or a run of one mark, and the span's did not.
pub(super) const SPLITS: f32 = -2.29;
/// A mark or the end of a line follows the place.
pub(super) const ENDS_AT_PAUSE: f32 = 0.92;
