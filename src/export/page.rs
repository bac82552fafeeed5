//! The viewer and a timeline in one HTML file.
