//! Finding each lane's highest score, in one of three ways.
//!
//! A [`Scan`] reads every arm. [`Leaders`] caches the best mean from round to round. [`Trees`] keep scores that
//! rise at different rates in a tournament. Given the same random bits, all three break a tie in the same way.

mod cached;
mod node;
mod scan;
mod tied;
mod tree;

pub use cached::Leaders;
pub use node::ScoreLine;
pub use scan::{Scan, Ties, argmax_probabilities, best_of, one_hot, tied_for_best};
pub use tree::Trees;
