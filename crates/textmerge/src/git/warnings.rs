//! Telling the user of what was left out, where the work goes on without it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// Hands each message to the caller's function, once.
#[derive(Clone)]
pub(super) struct Warnings {
    say: Option<fn(&str)>,
    said: Arc<Mutex<HashSet<String>>>,
}

impl Warnings {
    pub(super) fn new(say: Option<fn(&str)>) -> Self {
        Self { say, said: Arc::default() }
    }

    pub(super) fn warn(&self, message: String) {
        let is_new =
            self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(message.clone());
        if let Some(say) = self.say.filter(|_| is_new) {
            say(&message);
        }
    }

    /// Says that `key` is not followed, since the repository's owner could do harm with it.
    pub(super) fn distrust(&self, key: &str) {
        self.warn(format!(
            "{key} is left out, since another user owns the repository; to trust it, list it in \
             safe.directory"
        ));
    }
}
