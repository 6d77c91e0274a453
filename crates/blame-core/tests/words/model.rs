//! Generated histories with merges, beside a slow and obvious model.
//!
//! Each word is spelled differently here, so the model finds it in a text by its spelling alone.
//! The tracker does not know that, and must follow each word by its surroundings.

use std::collections::{BTreeMap, BTreeSet};

use blame_core::text::{Revisions, TextHistory};
use blame_core::words::{Syntax, blame};
use blame_core::{File, History, Options, SharedWalk};
use fastrand::Rng;

/// A sentence's number, and its words.
type Sentence = (usize, Vec<String>);

#[derive(Clone)]
struct Revision {
    parents: Vec<usize>,
    sentences: Vec<Sentence>,
    width: usize,
}

impl Revision {
    fn text(&self) -> String {
        let mut text = String::new();
        for (nth, word) in self.sentences.iter().flat_map(|it| &it.1).enumerate() {
            text.extend([word.as_str(), if nth % self.width == 0 { "\n" } else { " " }]);
        }
        text
    }

    fn has(&self, sentence: &Sentence) -> bool {
        self.sentences.iter().any(|own| own.0 == sentence.0)
    }
}

struct Writer {
    rng: Rng,
    count: usize,
    history: Vec<Revision>,
}

impl Writer {
    fn word(&mut self) -> String {
        self.count += 1;
        format!("word{}", self.count)
    }

    fn sentence(&mut self) -> Sentence {
        let mut words: Vec<_> = (0..self.rng.usize(9..16)).map(|_| self.word()).collect();
        words.push(".".into());
        (self.count, words)
    }

    fn edit(&mut self, parent: usize) -> Revision {
        let mut new = Revision { parents: vec![parent], ..self.history[parent].clone() };
        let (at, to) =
            (self.rng.usize(..new.sentences.len()), self.rng.usize(..new.sentences.len()));
        let word = self.rng.usize(..new.sentences[at].1.len() - 1);
        match self.rng.u8(..10) {
            0 => new.width = self.rng.usize(5..30),
            1 => new.sentences.insert(to, self.sentence()),
            2 if new.sentences.len() > 1 => drop(new.sentences.remove(at)),
            3 => {
                let moved = new.sentences.remove(at);
                new.sentences.insert(to, moved);
            }
            4 => {
                // Vandalism, and its revert.
                let sentences = vec![self.sentence()];
                self.history.push(Revision { sentences, ..new.clone() });
                new.parents = vec![self.history.len() - 1];
            }
            5 => {
                let mut line = std::iter::successors(Some(parent), |&at| {
                    self.history[at].parents.first().copied()
                })
                .flat_map(|at| &self.history[at].sentences);
                if let Some(deleted) = line.find(|sentence| !new.has(sentence)) {
                    new.sentences.insert(to, deleted.clone());
                }
            }
            6 => new.sentences[at].1.insert(word, self.word()),
            7 if word > 8 => drop(new.sentences[at].1.remove(word)),
            _ => new.sentences[at].1[word] = self.word(),
        }
        new
    }

    /// Takes each sentence from either side, with most of those that only the second has.
    fn merge(&mut self, ours: usize, theirs: usize) -> Revision {
        let mut new = Revision { parents: vec![ours, theirs], ..self.history[ours].clone() };
        for (at, sentence) in self.history[theirs].sentences.iter().enumerate() {
            match new.sentences.iter_mut().find(|own| own.0 == sentence.0) {
                Some(own) if self.rng.bool() => *own = sentence.clone(),
                None if self.rng.u8(..4) > 0 => {
                    new.sentences.insert(at.min(new.sentences.len()), sentence.clone());
                }
                _ => {}
            }
        }
        new
    }
}

fn generate(seed: u64) -> Vec<Revision> {
    let mut writer = Writer { rng: Rng::with_seed(seed), count: 0, history: Vec::new() };
    let sentences = (0..30).map(|_| writer.sentence()).collect();
    writer.history.push(Revision { parents: Vec::new(), sentences, width: 12 });
    let mut tips = [0; 3];
    for _ in 0..60 {
        let (own, other) = (writer.rng.usize(..3), writer.rng.usize(..3));
        let merges = tips[own] != tips[other] && writer.rng.u8(..3) == 0;
        let new =
            if merges { writer.merge(tips[own], tips[other]) } else { writer.edit(tips[own]) };
        tips[own] = writer.history.len();
        writer.history.push(new);
    }
    writer.history
}

/// For each revision, the origin of each word: that in the first parent which has it, else that in
/// the latest ancestor which has it. As in git, a parent with the same text hides the others.
fn model<'a>(history: &[Revision], texts: &'a [String]) -> Vec<BTreeMap<&'a str, usize>> {
    let (mut origins, mut ancestors) = (Vec::<BTreeMap<_, _>>::new(), Vec::<BTreeSet<_>>::new());
    for (number, Revision { parents, .. }) in history.iter().enumerate() {
        let same = parents.iter().find(|&&parent| texts[parent] == texts[number]);
        let parents = same.map_or(&parents[..], std::slice::from_ref);
        ancestors.push(
            parents.iter().flat_map(|&it| ancestors[it].iter().copied().chain([it])).collect(),
        );
        let origin = |word| {
            let mut earlier = parents.iter().chain(ancestors[number].iter().rev());
            (word, earlier.find_map(|&it| origins[it].get(word).copied()).unwrap_or(number))
        };
        origins.push(texts[number].split_whitespace().map(origin).collect());
    }
    origins
}

#[test]
fn the_slow_model_agrees_on_histories_with_merges() {
    let (mut merges, mut origins) = (0, BTreeSet::new());
    for seed in 0..8 {
        let generated = generate(seed);
        let texts: Vec<_> = generated.iter().map(Revision::text).collect();
        let model = model(&generated, &texts);

        let (mut revisions, mut clock) = (Revisions::default(), Rng::with_seed(seed));
        for (number, revision) in generated.iter().enumerate() {
            revisions.add(number, revision.parents.clone(), clock.i64(0..9), &*texts[number]);
            merges += revision.parents.len() / 2;
        }
        let mut history = TextHistory::new(revisions);
        let shared = SharedWalk::new(Options::default());
        for commit in texts.len() - 2..texts.len() {
            let version = history.version(&commit, &()).unwrap().unwrap();
            let file = File { commit, path: (), version };
            let read = |_: &mut _, file: &File<usize, (), _>| Ok(&texts[file.commit]);
            let alone =
                blame(&mut history, &file, &Options::default(), Syntax::Prose, read).unwrap();
            assert_eq!(
                alone.runs(),
                shared.words(&mut history, &file, Syntax::Prose, read).unwrap().runs()
            );
            for run in alone.runs() {
                for word in texts[commit][run.bytes].split_whitespace().filter(|&word| word != ".")
                {
                    assert_eq!(
                        run.origin.commit, model[commit][word],
                        "{word} of {commit}, seed {seed}"
                    );
                }
                origins.insert((seed, run.origin.commit));
            }
        }
    }
    assert!(merges > 80 && origins.len() > 100, "{merges} {}", origins.len());
}
