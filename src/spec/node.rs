//! TOML values that know their key and their place.

use super::error::{self, Checked, SpecError, brief};
use super::resolve::KEYS;
use crate::error::suggest;
use crate::strategy::Setting;
use itertools::Itertools;
use std::fmt;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn parse(text: &str) -> Checked<Spanned<DeValue<'_>>> {
    let table = DeTable::parse(text).map_err(|error| error::in_syntax(&error, text))?;
    Ok(Spanned::new(error::NOWHERE, DeValue::Table(table.into_inner())))
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The key that holds this value, or the list that it is in.
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    source: &'a str,
}

/// A table whose keys are all known, in the order written.
pub struct Fields<'a> {
    pub table: Node<'a>,
    pub nodes: Vec<Node<'a>>,
}

/// Whether two keys or words are the same but for letter case and the mark between their parts.
pub fn alike(a: &str, b: &str) -> bool {
    let fold = |byte: u8| if matches!(byte, b'-' | b' ') { b'_' } else { byte.to_ascii_lowercase() };
    a.trim().bytes().map(fold).eq(b.bytes().map(fold))
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>, source: &'a str) -> Self {
        Self { key: "the spec", value, source }
    }

    pub fn called(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn place(self) -> Range<usize> {
        self.value.span()
    }

    pub fn error(self, message: impl Into<String>) -> SpecError {
        error::at(self.place(), message)
    }

    pub fn must_be(self, allowed: impl fmt::Display) -> SpecError {
        self.error(format!("`{}` must be {allowed}", self.key))
    }

    /// Moves an error in this string to its place in the spec, unless escapes have shifted it.
    pub fn locate(self, SpecError { message, place }: SpecError) -> SpecError {
        let offset = self.value().as_str().and_then(|text| self.source[self.place()].find(text));
        let start = offset.map(|offset| self.place().start + offset);
        error::at(start.map_or(self.place(), |start| start + place.start..start + place.end), message)
    }

    pub fn literal(self) -> Option<f64> {
        let number = match self.value() {
            DeValue::Integer(whole) if whole.radix() == 10 => whole.as_str().parse().ok()?,
            DeValue::Integer(_) => self.integer()? as f64,
            DeValue::Float(real) => real.as_str().parse().ok()?,
            _ => return None,
        };
        // Adding zero turns -0 into 0.
        Some(number + 0.0)
    }

    pub fn integer(self) -> Option<u64> {
        self.value().as_integer().and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok())
    }

    pub fn flag(self) -> Checked<bool> {
        self.value().as_bool().ok_or_else(|| self.must_be("true or false, without quotes"))
    }

    pub fn text(self) -> Checked<&'a str> {
        self.value().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// Text that will be shown as a label.
    pub fn name(self) -> Checked<&'a str> {
        let name = self.text()?.trim();
        let fits = (1..=200).contains(&name.chars().count()) && !name.contains(char::is_control);
        if fits { Ok(name) } else { Err(self.must_be("one line of 1 to 200 printable characters")) }
    }

    pub fn word(self, choices: &[&'static str]) -> Checked<&'static str> {
        let given = self.value().as_str().ok_or_else(|| {
            self.must_be(format_args!("one of {}", choices.iter().map(|word| format!("{word:?}")).join(", ")))
        })?;
        choices.iter().copied().find(|word| alike(given, word)).ok_or_else(|| {
            self.error(format!("unknown {} `{}`: {}", self.key, brief(given), suggest(given, choices)))
        })
    }

    pub fn items(self) -> Option<impl ExactSizeIterator<Item = Node<'a>> + Clone> {
        Some(self.value().as_array()?.iter().map(move |value| Self { value, ..self }))
    }

    pub fn item(self, index: usize) -> Node<'a> {
        Self { value: &self.value()[index], ..self }
    }

    /// The entries of a list that is not empty. A lone value counts as a list of one.
    pub fn one_or_more(self) -> Checked<Vec<Node<'a>>> {
        let nodes = self.items().map_or_else(|| vec![self], Vec::from_iter);
        if nodes.is_empty() { Err(self.error(format!("`{}` is empty", self.key))) } else { Ok(nodes) }
    }

    /// A table's values, each with the place of its key.
    pub fn entries(self) -> Checked<impl Iterator<Item = (Node<'a>, Range<usize>)>> {
        let table = self.value().as_table().ok_or_else(|| self.must_be("a table of keys and values"))?;
        Ok(table.iter().map(move |(key, value)| (Self { key: key.get_ref(), value, ..self }, key.span())))
    }

    /// Looks ahead at one key of a table, to learn which others it may have.
    pub fn peek(self, key: &'static str) -> Option<Node<'a>> {
        self.entries().ok()?.find(|(node, _)| alike(node.key, key)).map(|(node, _)| Self { key, ..node })
    }

    /// Checks the keys of this table, which messages call `owner`.
    pub fn fields(self, owner: impl fmt::Display, allowed: &[&'static str]) -> Checked<Fields<'a>> {
        let mut fields = Fields { table: self, nodes: Vec::new() };
        for (node, place) in self.entries()? {
            let Some(key) = allowed.iter().find(|key| alike(node.key, key)) else {
                let is_the_studys = node.key != "name" && KEYS.iter().any(|key| alike(node.key, key));
                let advice = match is_the_studys {
                    true => "the study's own keys go above the first [header]".into(),
                    false => suggest(node.key, allowed),
                };
                let given = brief(node.key);
                return Err(error::at(place, format!("unknown key `{given}` in {owner}: {advice}")));
            };
            if fields.get(key).is_some() {
                return Err(error::at(place, format!("`{key}` is given twice")));
            }
            fields.nodes.push(Self { key, ..node });
        }
        Ok(fields)
    }
}

/// The value on one line, whatever its spelling in the spec.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(number) = self.literal() {
            return Setting::Number(number).fmt(f);
        }
        match (self.items(), self.value()) {
            (Some(items), _) => write!(f, "[{}]", items.format(", ")),
            (_, DeValue::String(text)) => text.split_whitespace().format(" ").fmt(f),
            (_, DeValue::Boolean(flag)) => flag.fmt(f),
            _ => f.write_str("..."),
        }
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.nodes.iter().copied().find(|node| node.key == key)
    }

    /// A key that must be there. The message shows `example` as its value.
    pub fn need(&self, key: &str, example: &str) -> Checked<Node<'a>> {
        self.get(key)
            .ok_or_else(|| self.table.error(format!("`{key}` is missing: add it, as in `{key} = {example}`")))
    }

    /// Where to point for a key that may have been left out.
    pub fn near(&self, key: &str) -> Node<'a> {
        self.get(key).unwrap_or(self.table)
    }

    pub fn flag(&self, key: &str) -> Checked<bool> {
        self.get(key).map_or(Ok(false), Node::flag)
    }

    pub fn name(&self) -> Checked<Option<&'a str>> {
        self.get("name").map(Node::name).transpose()
    }
}
