//! The user's own options for `sbatch`, some of which would break the two jobs that `submit` sets up.

use crate::error::{Error, Result};

/// The short options of `sbatch` that take no value, and so can be followed by others, as in `-vQ`.
const SWITCHES: &str = "HhOQsVvW";

pub struct UserOptions {
    /// For both jobs.
    pub shared: Vec<String>,
    /// The array's tasks, and how many of them may run at once.
    pub array: String,
}

impl UserOptions {
    pub fn read(words: &[String], shards: u32) -> Result<Self> {
        let tasks = format!("0-{}", shards - 1);
        let (mut options, mut words) = (Self { shared: Vec::new(), array: tasks.clone() }, words.iter());
        while let Some(word) = words.next() {
            let (name, value) =
                word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
            let letters =
                word.strip_prefix('-').filter(|letters| !letters.starts_with('-')).unwrap_or_default();
            let (switches, rest) =
                letters.split_at(letters.find(|c| !SWITCHES.contains(c)).unwrap_or(letters.len()));
            // A long option may be cut short, as far as it stays unambiguous.
            let is = |option: &str, least: usize| name.len() >= least && option.starts_with(name);
            if is("--array", 4) || rest.starts_with('a') {
                let attached =
                    if rest.is_empty() { value } else { Some(&rest[1..]).filter(|value| !value.is_empty()) };
                options.array = throttled(&tasks, attached.or_else(|| words.next().map(String::as_str)))?;
            } else if is("--wrap", 4) {
                return Err(Error::Input("--wrap would replace the jobs' scripts: leave it out".into()));
            } else if switches.contains('Q') {
                // Quiet, `sbatch` would not print the id that the merge has to wait for.
                let others = switches.replace('Q', "") + rest;
                options.shared.extend((!others.is_empty()).then(|| format!("-{others}")));
            } else if !is("--quiet", 4) {
                options.shared.push(word.clone());
            }
        }
        Ok(options)
    }
}

/// The user's `--array` may only add a limit on the tasks that run at once.
fn throttled(tasks: &str, given: Option<&str>) -> Result<String> {
    match given.and_then(|given| given.split_once('%')) {
        Some((range, most)) if [tasks, ""].contains(&range) && most.parse::<u32>().is_ok() => {
            Ok(format!("{tasks}%{most}"))
        }
        _ if given == Some(tasks) => Ok(tasks.into()),
        _ => Err(Error::Input(format!(
            "--shards sets the job array. To run ten tasks at a time, give --array={tasks}%10"
        ))),
    }
}
