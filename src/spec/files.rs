//! The data files that a spec names, each read once.

use super::mistake::{Checked, brief};
use super::node::{Fields, Node};
use crate::environment::data::{DataError, LogColumns, read_log, read_table};
use crate::environment::{Input, Shrinkage, Source};
use crate::strategy::Setting;
use itertools::Itertools;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What an environment needs of its file.
#[derive(Clone)]
pub struct DataFile {
    pub source: Source,
    pub names: Arc<Vec<(usize, String)>>,
    /// The longest horizon, for a table.
    pub rounds: Option<u64>,
    pub stem: String,
}

pub struct Files<'a> {
    folder: &'a Path,
    /// By path, kind and columns.
    known: HashMap<(PathBuf, &'static str, Vec<String>), DataFile>,
    pub notes: Vec<String>,
}

struct Content {
    source: Source,
    names: Vec<String>,
    means: Arc<Vec<f64>>,
    /// The number of rows or of pulls.
    size: u64,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, known: HashMap::new(), notes: Vec::new() }
    }

    pub fn table(&mut self, fields: &Fields) -> Checked<DataFile> {
        let listed = fields.get("columns").map_or(Ok(Vec::new()), Node::one_or_more)?;
        let columns: Vec<String> = listed.into_iter().map(column).try_collect()?;
        let mut file = self.read(fields, "rows", &columns, |path| {
            let data = Input::of_table(read_table(path, &columns)?);
            Ok(Content {
                names: data.content.names.clone(),
                means: data.means.clone(),
                size: (data.content.rewards.len() / data.means.len()) as u64,
                source: Source::Table { data, shuffle: false },
            })
        })?;
        if let Source::Table { shuffle, .. } = &mut file.source {
            *shuffle = fields.flag("shuffle")?;
        }
        Ok(file)
    }

    pub fn log(&mut self, fields: &Fields) -> Checked<DataFile> {
        let named = [fields.need("arm", "\"variant\"")?, fields.need("reward", "\"converted\"")?];
        let columns: Vec<String> = named.into_iter().chain(fields.get("count")).map(column).try_collect()?;
        let means = fields.get("means").map_or(Ok("shrunk"), |node| node.word(&["shrunk", "observed"]))?;
        self.read(fields, "pulls", &[&columns[..], &[means.into()]].concat(), |path| {
            let count = columns.get(2).map(String::as_str);
            let log = read_log(path, LogColumns { arm: &columns[0], reward: &columns[1], count })?;
            let data = Input::of_log(log);
            let size = |paid: &Vec<(f64, u64)>| paid.iter().map(|&(_, pulls)| pulls as f64).sum();
            let sizes = data.content.rewards.iter().map(size).collect_vec();
            let shrinkage = Shrinkage::fit(&data, &sizes).filter(|_| means == "shrunk").map(Arc::new);
            Ok(Content {
                names: data.content.names.clone(),
                means: data.means.clone(),
                size: data.content.rewards.iter().flatten().map(|&(_, pulls)| pulls).sum(),
                source: Source::Log { data, shrinkage },
            })
        })
    }

    fn read(
        &mut self,
        fields: &Fields,
        unit: &'static str,
        columns: &[String],
        read: impl FnOnce(&Path) -> Result<Content, DataError>,
    ) -> Checked<DataFile> {
        let node = fields.need("path", "\"rewards.csv\"")?;
        let path = self.folder.join(node.text()?);
        let key = (path.clone(), unit, columns.to_vec());
        if let Some(file) = self.known.get(&key) {
            return Ok(file.clone());
        }
        let shown = printable(&path.to_string_lossy());
        let Content { source, names, means, size } =
            read(&path).map_err(|error| node.mistake(format!("{shown}: {error}")))?;
        let names = names.iter().map(|name| printable(name)).collect_vec();
        let arms = if names.len() == 1 { "1 arm".into() } else { format!("{} arms", names.len()) };
        self.notes
            .push(format!("read {shown}: {size} {unit}, {arms}, with means {}", list_means(&names, &means)));
        if let Source::Log { shrinkage: Some(shrinkage), .. } = &source {
            self.notes.push(format!(
                "a log is a sample, so its means are shrunk towards each other, to {}",
                list_means(&names, &shrinkage.means)
            ));
        }
        let file = DataFile {
            rounds: matches!(source, Source::Table { .. }).then_some(size),
            source,
            names: Arc::new(names.into_iter().enumerate().collect()),
            stem: printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
        };
        Ok(self.known.entry(key).or_insert(file).clone())
    }
}

/// A column's name, which may look like a number.
fn column(node: Node) -> Checked<String> {
    node.integer().map_or_else(|| node.text().map(String::from), |number| Ok(number.to_string()))
}

/// A file's text without what would break a line or steer a terminal.
fn printable(text: &str) -> String {
    text.split(char::is_control).filter(|part| !part.is_empty()).join(" ")
}

fn list_means(names: &[String], means: &[f64]) -> String {
    const MOST_SHOWN: usize = 12;
    let four_digits = |mean: f64| Setting::Number(format!("{mean:.3e}").parse().unwrap_or(mean));
    let shown =
        names.iter().zip(means).map(|(name, &mean)| format!("{} = {}", brief(name), four_digits(mean)));
    let more = if names.len() > MOST_SHOWN { ", ..." } else { "" };
    shown.take(MOST_SHOWN).join(", ") + more
}
