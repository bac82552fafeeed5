//! Turns a graph into boxes and edge paths.
