//! A study as JSON: its hash, and whether this release knows all that is in it.
//!
//! Both go a cell at a time, since a tree of JSON values for 100,000 cells would take gigabytes.

use crate::spec::{Cell, Study};
use serde::de::Error;
use serde_json::value::{RawValue, Value};
use serde_json::{Result, from_str, json};
use std::collections::BTreeMap;

type Fields<'a> = BTreeMap<String, &'a RawValue>;

const CELLS: &str = "cells";

pub fn study_hash(study: &Study) -> String {
    serde_json::to_string(study).and_then(|text| hash(&text)).expect("a study is plain data")
}

/// The hash of the JSON with its keys sorted and no spaces. It does not depend on what a release makes of it.
pub fn hash(study: &str) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    let mut add = |text: &str| {
        hasher.update(text.as_bytes());
    };
    for (place, (key, value)) in from_str::<Fields>(study)?.into_iter().enumerate() {
        add(&format!("{}{}:", if place == 0 { '{' } else { ',' }, json!(key)));
        if key == CELLS {
            add("[");
            for (place, cell) in from_str::<Vec<&RawValue>>(value.get())?.into_iter().enumerate() {
                add(&format!("{}{}", if place == 0 { "" } else { "," }, from_str::<Value>(cell.get())?));
            }
            add("]");
        } else {
            add(&from_str::<Value>(value.get())?.to_string());
        }
    }
    add("}");
    Ok(hasher.finalize().to_string())
}

/// Fails on any kind or key that this release does not have, since ignoring one would change the study.
pub fn parse(text: &str) -> Result<Study> {
    let (mut study, mut fields): (Study, Fields) = (from_str(text)?, from_str(text)?);
    let stored_cells: Vec<&RawValue> = from_str(fields.remove(CELLS).map_or("[]", RawValue::get))?;
    let cells = std::mem::take(&mut study.cells);
    check_keys(&json!(fields), &json!(study))?;
    for (stored, cell) in stored_cells.into_iter().zip(&cells) {
        check_cell(stored, cell)?;
    }
    study.cells = cells;
    Ok(study)
}

fn check_cell(stored: &RawValue, cell: &Cell) -> Result<()> {
    match cell.strategy.unknown_name() {
        Some(name) => Err(unknown(name)),
        None => check_keys(&from_str(stored.get())?, &json!(cell)),
    }
}

/// Every key that is `stored` must also be in what was `read`.
fn check_keys(stored: &Value, read: &Value) -> Result<()> {
    match stored {
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(key, value)| check_keys(value, read.get(key).ok_or_else(|| unknown(key))?)),
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(at, item)| check_keys(item, &read[at]))
        }
        _ => Ok(()),
    }
}

fn unknown(name: &str) -> serde_json::Error {
    Error::custom(format_args!("unknown name {name:?}"))
}
