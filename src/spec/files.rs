//! The data files that a spec names, each read once.

use super::error::{Checked, brief};
use super::node::{Fields, Node};
use crate::environment::data::{
    Condition, Data, DataError, DataSource, LabelledOptions, LabelledSample, LogOptions, LogSample, Missing,
    Propensity, RewardCoding, TableOptions, read_labelled, read_log, read_table,
};
use crate::environment::{Input, Shrinkage, Source};
use crate::strategy::Setting;
use itertools::{Itertools, iproduct};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::de::DeValue;

/// What an environment needs of its file.
#[derive(Clone)]
pub struct DataFile {
    pub source: Source,
    pub names: Arc<Vec<(usize, String)>>,
    /// The longest horizon, for a table.
    pub rounds: Option<u64>,
    pub stem: String,
    /// For a log, each segment's name and pulls.
    pub segments: Vec<(String, f64)>,
}

pub struct Files<'a> {
    folder: &'a Path,
    known: HashMap<(PathBuf, Reading), DataFile>,
    pub notes: Vec<String>,
}

/// All that decides what a file gives.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Reading {
    Table(TableOptions),
    Log { options: LogOptions, shrinks: bool },
    Classes(LabelledOptions),
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, known: HashMap::new(), notes: Vec::new() }
    }

    pub fn table(&mut self, fields: &Fields, data: Option<&Arc<Data>>) -> Checked<DataFile> {
        let columns = columns(fields)?;
        let mut file =
            self.read(fields, data, Reading::Table(TableOptions { columns, coding: coding(fields)? }))?;
        if let Source::Table { shuffle, .. } = &mut file.source {
            *shuffle = fields.flag("shuffle")?;
        }
        Ok(file)
    }

    pub fn classes(&mut self, fields: &Fields, data: Option<&Arc<Data>>) -> Checked<DataFile> {
        let label = column(fields.need("label", "\"species\"")?)?;
        self.read(fields, data, Reading::Classes(LabelledOptions { label, columns: columns(fields)? }))
    }

    pub fn log(&mut self, fields: &Fields, data: Option<&Arc<Data>>) -> Checked<DataFile> {
        let count = fields.get("count");
        let arm = if count.is_some() { fields.get("arm") } else { Some(fields.need("arm", "\"variant\"")?) };
        let options = LogOptions {
            arm: arm.map(column).transpose()?,
            segment: fields.get("segment").map(column).transpose()?,
            reward: column(fields.need("reward", "\"converted\"")?)?,
            count: count.map(column).transpose()?,
            propensity: fields.get("propensity").map_or(Ok(Propensity::Unstated), propensity)?,
            coding: coding(fields)?,
            filter: conditions(fields)?,
        };
        let means = fields.get("means").map_or(Ok("shrunk"), |node| node.word(&["shrunk", "observed"]))?;
        self.read(fields, data, Reading::Log { options, shrinks: means == "shrunk" })
    }

    fn read(&mut self, fields: &Fields, data: Option<&Arc<Data>>, reading: Reading) -> Checked<DataFile> {
        if let Some(data) = data {
            return self.read_source(DataSource::Memory(data), &reading, fields.table);
        }
        let node = fields.need("path", "\"rewards.csv\"")?;
        let key = (self.folder.join(node.text()?), reading);
        if let Some(file) = self.known.get(&key) {
            return Ok(file.clone());
        }
        let file = self.read_source(DataSource::Path(&key.0), &key.1, node)?;
        Ok(self.known.entry(key).or_insert(file).clone())
    }

    fn read_source(&mut self, source: DataSource, reading: &Reading, place: Node) -> Checked<DataFile> {
        let file = match reading {
            Reading::Table(options) => self.read_table(source, options),
            Reading::Log { options, shrinks } => self.read_log(source, options, *shrinks),
            Reading::Classes(options) => self.read_classes(source, options),
        };
        file.map_err(|error| place.error(format!("{}: {error}", shown(source))))
    }

    fn read_table(&mut self, origin: DataSource, options: &TableOptions) -> Result<DataFile, DataError> {
        let data = Input::of_table(read_table(origin, options)?);
        let (names, rows) = (arm_names(&data.content.names), data.content.rewards.len() / data.means.len());
        self.note_means(origin, format!("{rows} rows"), names.len(), &names, &data.means);
        let source = Source::Table { data, shuffle: false };
        Ok(DataFile { source, names, rounds: Some(rows as u64), stem: stem(origin), segments: Vec::new() })
    }

    fn read_classes(&mut self, origin: DataSource, options: &LabelledOptions) -> Result<DataFile, DataError> {
        let LabelledSample { data, classes, categories } = read_labelled(origin, options)?;
        let (rows, names, data) = (data.labels.len(), arm_names(&classes), Input::of_labelled(data));
        let one_hot = if categories.is_empty() {
            "no column".into()
        } else {
            brief(&printable(&categories.join(", ")))
        };
        self.notes.push(format!(
            "read {}: {rows} rows, {} features with {one_hot} as text, and {} classes with shares {}",
            shown(origin),
            data.dimension,
            names.len(),
            list_by_arm(&names, &data.means)
        ));
        Ok(DataFile {
            source: Source::Classes { data },
            names,
            rounds: None,
            stem: stem(origin),
            segments: Vec::new(),
        })
    }

    fn read_log(
        &mut self,
        origin: DataSource,
        options: &LogOptions,
        shrinks: bool,
    ) -> Result<DataFile, DataError> {
        let LogSample { log, pulls, sizes, segments } = read_log(origin, options)?;
        let (arms, data) = (arm_names(&log.names), Input::of_log(log));
        let segments =
            Vec::from_iter(segments.into_iter().map(|(name, pulls)| (printable(&name), pulls as f64)));
        let (size, names) = match segments.len() {
            1 => (format!("{pulls} pulls"), arms.clone()),
            count => {
                let pairs = iproduct!(&segments, &*arms)
                    .map(|((segment, _), (_, arm))| format!("{arm} in {segment}"));
                (format!("{pulls} pulls, {count} segments"), Arc::new(pairs.enumerate().collect()))
            }
        };
        self.note_means(origin, size, arms.len(), &names, &data.means);
        if let Propensity::Column(column) = &options.propensity {
            self.notes.push(format!(
                "those means weight each row by the inverse of `{}`; the effective numbers of pulls are {}",
                printable(column),
                list_by_arm(&names, &sizes)
            ));
        }
        let shrinkage = match segments.len() {
            _ if !shrinks => None,
            1 => Shrinkage::fit(&data, &sizes).map(Arc::new),
            count => Shrinkage::fit_segments(&data, &sizes, count).map(Arc::new),
        };
        if let Some(shrinkage) = &shrinkage {
            self.notes.push(format!(
                "a log is a sample, so its means are shrunk towards each other, to {}",
                list_by_arm(&names, &shrinkage.means)
            ));
        }
        Ok(DataFile {
            source: Source::Log { data, shrinkage },
            names: arms,
            rounds: None,
            stem: stem(origin),
            segments,
        })
    }

    fn note_means(
        &mut self,
        origin: DataSource,
        size: String,
        arms: usize,
        names: &[(usize, String)],
        means: &[f64],
    ) {
        let arms = if arms == 1 { "1 arm".into() } else { format!("{arms} arms") };
        self.notes.push(format!(
            "read {}: {size}, {arms}, with means {}",
            shown(origin),
            list_by_arm(names, means)
        ));
    }
}

/// The part of an unnamed environment's label that `where` and `success` give, as in `country=UK|US`.
pub fn value_labels(fields: &Fields) -> Checked<Option<String>> {
    let success = Condition { column: "success".into(), values: coding(fields)?.success };
    let given = conditions(fields)?.into_iter().chain([success]).filter(|given| !given.values.is_empty());
    let text = given.map(|Condition { column, values }| format!("{column}={}", values.join("|"))).join(", ");
    Ok((!text.is_empty() && fields.get("name").is_none()).then(|| printable(&text)))
}

/// A column's name, which may look like a number.
fn column(node: Node) -> Checked<String> {
    node.integer().map_or_else(|| node.text().map(String::from), |number| Ok(number.to_string()))
}

fn columns(fields: &Fields) -> Checked<Vec<String>> {
    fields.get("columns").map_or(Ok(Vec::new()), Node::one_or_more)?.into_iter().map(column).collect()
}

fn propensity(node: Node) -> Checked<Propensity> {
    match node.value().as_bool() {
        Some(false) => Ok(Propensity::Ignored),
        _ => column(node).map(Propensity::Column).map_err(|_| node.must_be("a column's name, or false")),
    }
}

fn coding(fields: &Fields) -> Checked<RewardCoding> {
    let missing = fields.get("missing").map(|node| node.word(&["skip", "zero"])).transpose()?;
    Ok(RewardCoding {
        success: fields.get("success").map_or(Ok(Vec::new()), cell_values)?,
        missing: missing.map(|word| if word == "skip" { Missing::Skip } else { Missing::Zero }),
    })
}

fn conditions(fields: &Fields) -> Checked<Vec<Condition>> {
    let Some(node) = fields.get("where") else { return Ok(Vec::new()) };
    let entries =
        node.entries().map_err(|_| node.must_be("columns with values, as in { country = \"UK\" }"))?;
    entries.map(|(node, _)| Ok(Condition { column: node.key.into(), values: cell_values(node)? })).collect()
}

/// One value or a list of them, each as a file's cell would spell it.
fn cell_values(node: Node) -> Checked<Vec<String>> {
    let spell = |node: Node| match node.value() {
        DeValue::String(text) => Ok(text.to_string()),
        // Long ids are not exact as floats.
        DeValue::Integer(whole) if whole.radix() == 10 => Ok(whole.as_str().into()),
        DeValue::Datetime(date) => Ok(date.to_string()),
        DeValue::Array(_) | DeValue::Table(_) => {
            Err(node.must_be("text, a number, a date, true or false, or a list of those"))
        }
        DeValue::Boolean(flag) => Ok(flag.to_string()),
        _ => Ok(node.literal().unwrap_or(f64::NAN).to_string()),
    };
    node.one_or_more()?.into_iter().map(spell).collect()
}

fn arm_names(names: &[String]) -> Arc<Vec<(usize, String)>> {
    Arc::new(names.iter().map(|name| printable(name)).enumerate().collect())
}

fn shown(origin: DataSource) -> String {
    match origin {
        DataSource::Path(path) => printable(&path.to_string_lossy()),
        DataSource::Memory(_) => "data from memory".into(),
    }
}

/// `clicks` for both `clicks.csv` and `clicks.csv.gz`.
fn stem(origin: DataSource) -> String {
    let DataSource::Path(path) = origin else { return "data".into() };
    let unpacked =
        if path.extension().is_some_and(|end| end == "gz") { &path.with_extension("") } else { path };
    printable(&unpacked.file_stem().unwrap_or_default().to_string_lossy())
}

/// A file's text without what would break a line or steer a terminal.
fn printable(text: &str) -> String {
    text.split(char::is_control).filter(|part| !part.is_empty()).join(" ")
}

fn list_by_arm(names: &[(usize, String)], values: &[f64]) -> String {
    const MOST_SHOWN: usize = 12;
    let four_digits = |value: f64| Setting::Number(format!("{value:.3e}").parse().unwrap_or(value));
    let shown = names
        .iter()
        .zip(values)
        .map(|((_, name), &value)| format!("{} = {}", brief(name), four_digits(value)));
    let more = if names.len() > MOST_SHOWN { ", ..." } else { "" };
    shown.take(MOST_SHOWN).join(", ") + more
}
