//! Steps and rounds in plain words.
