//! Map spans and positions through text edits.
