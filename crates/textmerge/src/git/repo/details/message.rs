//! The parts of a commit's message.

use bstr::ByteSlice;
use gix::objs::commit::message::BodyRef;

use super::mailmap::Mailmap;
use super::signature::Signature;

/// A line such as `Reviewed-by: Ada` at the end of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trailer {
    /// What stands before the colon.
    pub key: Vec<u8>,
    /// What follows it, on one line.
    pub value: Vec<u8>,
}

pub(super) fn body(message: &[u8]) -> &[u8] {
    let is_blank = |line: &&[u8]| line.trim_ascii().is_empty();
    let from_subject = message.lines_with_terminator().skip_while(is_blank);
    let lines = from_subject.skip_while(|line| !is_blank(line)).skip_while(is_blank);
    &message[message.len() - lines.map(<[u8]>::len).sum::<usize>()..]
}

pub(super) fn trailers(message: &[u8]) -> impl Iterator<Item = Trailer> {
    let trailers = BodyRef::from_bytes(body(message)).trailers();
    trailers.map(|found| Trailer { key: found.token.to_vec(), value: found.value.to_vec() })
}

/// Forges count a `Co-authored-by` line anywhere in the body, where a squashed merge leaves them.
pub(super) fn co_authors(message: &[u8], author: &Signature, mailmap: &Mailmap) -> Vec<Signature> {
    const KEY: &[u8] = b"co-authored-by:";
    let mut people = Vec::<Signature>::new();
    for line in message.lines().skip(1) {
        let value =
            line.split_at_checked(KEY.len()).filter(|(key, _)| key.eq_ignore_ascii_case(KEY));
        let Some(person) = value.and_then(|(_, value)| Signature::parse(value.trim_ascii())) else {
            continue;
        };
        let person =
            Signature { time: author.time, zone: author.zone.clone(), ..mailmap.apply(person) };
        if !people.iter().chain([author]).any(|other| other.has_address_of(&person)) {
            people.push(person);
        }
    }
    people
}
