//! Choosing a cell by its labels.

use super::{Cell, Study};
use crate::error::{Error, Result, suggest};
use itertools::Itertools;

impl Study {
    /// The number of the cell with these labels.
    pub fn find_cell(&self, environment: &str, strategy: &str) -> Result<usize> {
        self.choose_cell(Some(environment), Some(strategy))
    }

    /// The same, where a label may be left out if there is no choice.
    pub fn choose_cell(&self, environment: Option<&str>, strategy: Option<&str>) -> Result<usize> {
        let cells: Vec<(usize, &Cell)> = self.cells.iter().enumerate().collect();
        let cells = with_label(cells, "environment", environment, |(_, cell)| cell.environment())?;
        Ok(with_label(cells, "strategy", strategy, |(_, cell)| cell.strategy())?[0].0)
    }
}

/// Those of the `items` whose label is the `wanted` one, or all of them if they have only one. `what` names it.
pub fn with_label<T>(
    mut items: Vec<T>,
    what: &str,
    wanted: Option<&str>,
    label: impl Fn(&T) -> &str,
) -> Result<Vec<T>> {
    let labels =
        items.iter().map(&label).unique().map(|label| label.replace(char::is_control, " ")).collect_vec();
    let Some(wanted) = wanted else {
        let several = || Error::Input(format!("say which {what}: {}", suggest("", &labels)));
        return if labels.len() == 1 { Ok(items) } else { Err(several()) };
    };
    items.retain(|item| label(item) == wanted);
    if items.is_empty() {
        let given = wanted.replace(char::is_control, " ");
        return Err(Error::Input(format!("no {what} is called `{given}`: {}", suggest(wanted, &labels))));
    }
    Ok(items)
}
