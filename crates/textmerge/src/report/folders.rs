//! The folders that rest on one person.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::groups::{folders, label};
use super::{Group, GroupBy, Ownership};

/// A folder of some list.
pub(super) struct Listed {
    pub(super) folder: Group,
    /// The nearest folder above it that is in the list for the same person, and so stands for it.
    pub(super) within: Option<String>,
}

impl Ownership {
    /// The folders in which one author wrote at least `percent` of the lines, with the most lines
    /// first. A folder inside such a folder of the same author is left out.
    pub fn sole_owner_folders(&self, percent: u8) -> Vec<Group> {
        let mut held = self.held_folders(percent);
        held.sort_by(|a, b| (Reverse(a.lines), &a.key).cmp(&(Reverse(b.lines), &b.key)));
        held
    }

    /// The folders with something [at stake](Group::at_stake), with the most first. A folder
    /// inside such a folder with the same top active author is left out. So is the one that holds
    /// all the files, since it would stand for every other: see [`total`](Self::total).
    pub fn folders_at_risk(&self) -> Vec<Group> {
        outermost(self.every_folder_at_risk())
    }

    /// The [`sole_owner_folders`](Self::sole_owner_folders), with the most at stake first.
    pub(super) fn held_folders(&self, percent: u8) -> Vec<Group> {
        let mut held = self.groups(GroupBy::Risk);
        held.retain(|folder| folder.top_author_lines * 100 >= folder.lines * u64::from(percent));
        outermost(nest(held, |folder| Some(&folder.top_author)))
    }

    pub(super) fn every_folder_at_risk(&self) -> Vec<Listed> {
        let top = self.files.first().and_then(|f| folders(&f.path).nth(self.common_depth()));
        let top = label(top.unwrap_or_default());
        let mut at_risk = self.groups(GroupBy::Risk);
        at_risk.retain(|folder| folder.at_stake > 0 && folder.key != top);
        nest(at_risk, |folder| folder.top_active_author.as_ref())
    }
}

fn nest(list: Vec<Group>, person: fn(&Group) -> Option<&String>) -> Vec<Listed> {
    let people: HashMap<_, _> = list.iter().map(|folder| (&*folder.key, person(folder))).collect();
    let within = |folder: &Group| {
        let above = folders(&folder.key).map(label).filter(|above| *above != folder.key);
        above.filter(|above| people.get(&**above) == Some(&person(folder))).last()
    };
    let within: Vec<_> = list.iter().map(within).collect();
    list.into_iter().zip(within).map(|(folder, within)| Listed { folder, within }).collect()
}

fn outermost(list: Vec<Listed>) -> Vec<Group> {
    list.into_iter().filter(|listed| listed.within.is_none()).map(|listed| listed.folder).collect()
}
