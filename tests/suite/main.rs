//! The integration tests, as one binary so that they are linked once.

mod cli;
mod common;
mod compare;
mod contexts;
mod data;
mod decisions;
mod defaults;
mod edges;
mod exact;
mod fast_paths;
mod files;
mod folder;
mod fuzz;
mod generated;
mod leaps;
mod library;
mod many_arms;
#[cfg(target_os = "linux")]
mod memory;
mod mistakes;
mod paper;
mod promise;
mod public_data;
mod releases;
mod replay;
mod report;
mod resume;
#[cfg(unix)]
mod slurm;
mod spec;
mod statistics;
mod tables;
mod textbook;
mod threshold;
mod traffic;
