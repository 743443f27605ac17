//! The integration tests, as one binary so that they are linked once.

mod cli;
mod common;
mod compare;
mod data;
mod edges;
mod exact;
mod folder;
mod fuzz;
mod generated;
mod leaps;
mod many_arms;
mod mistakes;
mod promise;
mod public_data;
mod replay;
mod report;
mod resume;
#[cfg(unix)]
mod slurm;
mod spec;
mod sprints;
mod statistics;
mod tables;
mod textbook;
