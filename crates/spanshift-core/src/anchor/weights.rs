//! What each piece of evidence for a span's place is worth.
//!
//! A score is the natural logarithm of a place's odds against the span being gone. The weights were
//! fitted together, by logistic regression over the places of each span, on the edits that the
//! manual's accuracy section names as tuned on, and on this crate's tests. Other kinds of evidence,
//! such as an alignment of the context with gaps, added next to nothing on repositories that were
//! left out of the fit.
//!
//! A count is taken by its square root, so that the tenth added word costs less than the first.

pub(super) type Score = f32;

/// The sum of weights, each times its evidence.
pub(super) fn weigh<const N: usize>(terms: [(f32, f32); N]) -> Score {
    terms.into_iter().map(|(weight, evidence)| weight * evidence).sum()
}

/// A place with nothing for or against it.
pub(super) const ANY_PLACE: f32 = -4.79;

// What a place has of the span.

/// The bits of the span's tokens that it has.
pub(super) const HELD: f32 = 0.51;
/// The share of the span that it has only in another spelling.
pub(super) const RESPELLED_SHARE: f32 = -1.53;
/// The share of the span's tokens that still come after their predecessor.
pub(super) const IN_ORDER: f32 = 2.73;
/// The share that come straight after it.
pub(super) const IN_STEP: f32 = 2.91;

// What else it has.

/// The words that the span did not have.
pub(super) const ADDED_WORDS: f32 = -0.97;
/// The same for marks that do not come in pairs.
pub(super) const ADDED_MARKS: f32 = -0.53;
/// It has more lines than the span.
pub(super) const ADDED_LINE: f32 = -2.17;
/// It goes on past an end of the span that survives, times the share of the span that it has.
pub(super) const OVERRUNS: f32 = -1.56;
/// The tokens that are linked to other text.
pub(super) const CLAIMED: f32 = -1.97;
/// Those as a share of the place.
pub(super) const CLAIMED_SHARE: f32 = -3.36;

// Its form.

/// It has one bracket, quote or backtick of a pair, and the span had not.
pub(super) const LEFT_OPEN: f32 = -2.89;
/// It starts and ends with such a pair.
pub(super) const ENCLOSED: f32 = 1.43;
/// It and the span are whole lines.
pub(super) const WHOLE_LINE: f32 = 1.09;
/// It and the span are whole items, and the span has several words.
pub(super) const LONG_ITEM: f32 = 2.85;
/// The added words, if both are whole items.
pub(super) const ITEM_ADDED: f32 = 0.66;
/// It is a whole item that has the span intact after new words.
pub(super) const ITEM_PREFIXED: f32 = 2.39;

// Where it is.

/// It is all that stands between the span's old neighbours.
pub(super) const SUBSTITUTE: f32 = 1.5;
/// The logarithm of how far its nearer end is from where the links point.
pub(super) const DISTANCE: f32 = -0.98;
/// That times the share of the span that it has, since an intact span may be anywhere.
pub(super) const DISTANCE_HELD: f32 = 0.97;

// Each of its ends.

/// The bits of the span's context that stand outside it.
pub(super) const CONTEXT_HELD: f32 = 0.25;
/// The token outside it is the span's old neighbour.
pub(super) const SAME_NEIGHBOUR: f32 = 1.24;
/// The token inside it is the one that the span had there, or resembles it.
pub(super) const SAME_OUTERMOST: f32 = 0.97;
/// That token is a capitalized word or a number that the span did not have.
pub(super) const ADDED_NAME: f32 = 0.8;
/// It is a new mark that has no partner.
pub(super) const LONE_MARK: f32 = -1.76;
/// It is a new short word, at the start and at the end.
pub(super) const SHORT_OUTERMOST: [f32; 2] = [-1.06, -1.41];
/// The end cuts a path, a compound or a run of one mark, and the span's did not.
pub(super) const SPLITS: f32 = -2.61;
/// A new longer word stands outside it, with no mark between.
pub(super) const GOES_ON: f32 = -0.5;
/// A mark or the end of a line follows the place.
pub(super) const ENDS_AT_PAUSE: f32 = 0.89;
