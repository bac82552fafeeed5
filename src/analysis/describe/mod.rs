//! What particular formats say about a node or a module.
