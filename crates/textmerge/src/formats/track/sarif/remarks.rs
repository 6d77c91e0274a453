//! What the user should know about the locations of a log.

use super::follow::{Asked, Fate};
use super::location::Role;
use super::run::Run;
use crate::formats::file::SpanFile;
use crate::formats::json::brief;
use crate::formats::track::address::{decode, is_absolute};
use crate::formats::track::batch::Answers;
use crate::formats::track::passed::PassedOver;
use crate::formats::{Error, ErrorKind, Shifted};

const ELSEWHERE: &str = "if the scan ran in a subfolder, name it with --base; if the checkout was \
                         elsewhere, with --root";

#[derive(Default)]
pub(super) struct Remarks {
    passed: PassedOver,
    /// How many locations are outside the old revision, and the first.
    outside: (usize, Option<String>),
    /// Whether one of those is the main location of a result, and whether one is relative.
    has_main_outside: bool,
    has_relative_outside: bool,
    has_inside: bool,
}

impl Remarks {
    pub(super) fn add(
        &mut self,
        (file, run): (&SpanFile, &Run),
        asked: &Asked,
        answers: &Answers,
        out: &mut Shifted,
    ) {
        let location = asked.location;
        let line = || file.line_of(location.artifact.node);
        match asked.fate(answers) {
            Fate::Outside => {
                self.outside.0 += 1;
                self.outside.1.get_or_insert_with(|| brief(&decode(&location.uri)));
                self.has_main_outside |= location.is_main();
                self.has_relative_outside |=
                    location.address.as_ref().is_some_and(|it| !is_absolute(it));
                return;
            }
            Fate::Misfit(misfit) => self.passed.add(line(), &misfit.message),
            Fate::Followed(first, answers) => {
                for (part, answer) in location.parts.iter().zip(answers) {
                    let Some(answer) = answer else { continue };
                    if answer.paths != first.paths && part.role == Role::Related {
                        self.passed.add(line(), "one of its regions went to another file");
                    }
                    let Some(spot) = &answer.spot else { continue };
                    if spot.has_foreign_quote {
                        out.note("some snippets are not the text of the old revision, and were left as they are; is it the right one?");
                    }
                    if spot.depends_on_unit && run.guesses_unit {
                        out.note("the log has no columnKind, so columns were taken for UTF-16 units; if the tool counts otherwise, give --unit char or --unit byte");
                    }
                }
            }
        }
        self.has_inside = true;
    }

    /// A log whose paths all lead nowhere is of another project or folder.
    pub(super) fn check(&self) -> Result<(), Error> {
        match &self.outside.1 {
            Some(first) if self.has_relative_outside && !self.has_inside => Err(Error::new(
                ErrorKind::Texts,
                format!(
                    "the old revision has none of the results' files, such as '{first}'; {ELSEWHERE}"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn report(self, out: &mut Shifted) {
        self.passed.report("left as it is", out);
        let (count, Some(first)) = self.outside else { return };
        let note = format!(
            "locations outside the old revision were left as they are: {count}, such as '{first}'"
        );
        // A system header that a result only points to is not stale.
        if self.has_main_outside {
            out.warn(format!("{note}; {ELSEWHERE}"))
        } else {
            out.note(note)
        }
    }
}
