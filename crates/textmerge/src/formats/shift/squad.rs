//! SQuAD: answers with a start and a quote, in a `context`.
//!
//! The original layout is one object: `data`, its `paragraphs`, their `qas`, and their `answers`.
//! The flat one, of Hugging Face's `datasets`, has a row for each question, and its answers as two
//! arrays: `{"text": ["Tarn"], "answer_start": [15]}`.

use super::lists::Lists;
use super::rewrite::Rewrite;
use super::stored::StoredSpan;
use crate::formats::Error;
use crate::formats::json::{Node, Object};

/// The field with the text.
pub(in crate::formats) const TEXT: &str = "context";

/// The path from the top of the original layout to a document.
pub(super) const PARAGRAPHS: &str = "data.paragraphs.";

/// The fields of a question that hold answers. The second is that of an unanswerable one.
const ANSWERS: [&str; 2] = ["answers", "plausible_answers"];

/// Whether `row` is a paragraph or a flat question, or holds paragraphs.
pub(in crate::formats) fn is_row(row: &Object) -> bool {
    let has_starts =
        |name: &&str| row.get(name).is_some_and(|it| it.raw().contains("\"answer_start\""));
    row.get(TEXT).is_some_and(Node::is_string) && ["qas", "answers"].iter().any(has_starts)
        || paragraphs(row).is_some()
}

/// The paragraphs of a whole data set, or of one article.
pub(super) fn paragraphs<'a>(row: &Object<'a>) -> Option<Vec<Node<'a>>> {
    let articles = row.items("data").into_iter().filter_map(Node::object).chain([row.clone()]);
    let all: Vec<_> = articles.flat_map(|article| article.items("paragraphs")).collect();
    all.first()?.object()?.field("qas").is_some().then_some(all)
}

pub(super) fn shift_answers<'a>(
    rewrite: &mut Rewrite<'a>,
    lists: &mut Lists<'a>,
) -> Result<(), Error> {
    let fields = &rewrite.document.fields;
    let nested = fields.items("qas").into_iter().filter_map(Node::object).map(|it| (it, "qas."));
    for (question, path) in nested.chain([(fields.clone(), "")]) {
        for name in ANSWERS {
            let Some(at) = question.position(name) else { continue };
            if rewrite.file.options.skips(&format!("{path}{name}")) {
                continue;
            }
            let (key, answers) = question.fields[at];
            let gone = match answers.object() {
                Some(columns) => shift_columns(rewrite, key, &columns)?,
                None => {
                    let answers = answers.array().unwrap_or_default();
                    answers.iter().try_for_each(|&answer| require_span(answer))?;
                    lists.shift_list(rewrite, key, &answers, true)?
                }
            };
            if name == ANSWERS[0] && !gone.is_empty() && !gone.contains(&false) {
                rewrite.out.warn(
                    "warning: a question has lost all its answers, and now reads as unanswerable",
                );
            }
        }
    }
    Ok(())
}

/// Some data sets give this start to an answer that is not in the text.
const NOWHERE: &str = "-1";

/// An answer whose start cannot be read would go stale unnoticed.
fn require_span(answer: Node) -> Result<(), Error> {
    let start = answer.object().and_then(|answer| answer.field("answer_start"));
    if start.is_some_and(|start| start.raw() != NOWHERE) && StoredSpan::parse(answer).is_none() {
        return Err(answer.unlike("an answer needs a whole \"answer_start\" and a \"text\""));
    }
    Ok(())
}

/// Moves answers that are two arrays, and returns for each whether it is gone.
fn shift_columns<'a>(
    rewrite: &mut Rewrite<'a>,
    key: Node,
    answers: &Object<'a>,
) -> Result<Vec<bool>, Error> {
    let [starts, quotes] = ["answer_start", "text"].map(|name| answers.items(name));
    if starts.len() != quotes.len() || !quotes.iter().all(|quote| quote.is_string()) {
        return Err(answers.node.unlike("answers need a \"text\" for each \"answer_start\""));
    }
    let mut gone = vec![false; starts.len()];
    for ((&start, &quote), gone) in starts.iter().zip(&quotes).zip(&mut gone) {
        if start.raw() != NOWHERE {
            let span = StoredSpan::quoted(start, quote);
            *gone = rewrite.shift_span(&span, true, None)?.is_none();
            if *gone {
                rewrite.set_aside(key, start, Some(&span));
            }
        }
    }
    for column in [&starts, &quotes] {
        rewrite.patch.remove_items(column, |index| gone[index]);
    }
    // Quotes such as `["3", "12"]` must not pass for offsets that were left behind.
    quotes.iter().for_each(|&quote| rewrite.patch.replace(quote, quote.raw()));
    Ok(gone)
}
