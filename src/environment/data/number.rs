//! Numbers as programs and spreadsheets write them.

/// The decimal mark. The other of the two may group thousands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// The value of a cell, which may be NaN or infinite.
    #[inline]
    pub fn parse(self, text: &str) -> Option<f64> {
        match (text.as_bytes(), self) {
            (&[digit @ b'0'..=b'9'], _) => Some(f64::from(digit - b'0')),
            (_, Self::Point) => text.parse().ok().or_else(|| self.parse_formatted(text)),
            (_, Self::Comma) => with_marks_swapped(text).or_else(|| self.parse_formatted(text)),
        }
    }

    fn parse_formatted(self, text: &str) -> Option<f64> {
        if let Some(truth) = truth(text) {
            return Some(truth.into());
        }
        let (sign, text) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
        let (whole, point, fraction) =
            text.split_once(self.symbol()).map_or((text, "", ""), |(whole, fraction)| (whole, ".", fraction));
        let breaks = [self.other().symbol(), ' ', '\u{a0}', '\u{202f}', '\'', '’'];
        if !whole.contains(breaks) {
            return [sign, whole, point, fraction].concat().parse().ok();
        }
        let groups: Vec<&str> = whole.split(breaks).collect();
        let thousands = matches!(groups[0].as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && groups[1..].iter().all(|group| group.len() == 3)
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        [sign, &groups.concat(), point, fraction].concat().parse().ok().filter(|_| thousands)
    }
}

pub(super) fn truth(text: &str) -> Option<bool> {
    yes_or_no(text).or_else(|| either(text, "true", "false"))
}

pub(super) fn yes_or_no(text: &str) -> Option<bool> {
    either(text, "yes", "no")
}

fn either(text: &str, yes: &str, no: &str) -> Option<bool> {
    (text.eq_ignore_ascii_case(yes) || text.eq_ignore_ascii_case(no)).then(|| text.eq_ignore_ascii_case(yes))
}

/// Whether a cell is empty, or what R, Python, a spreadsheet or a database writes for no value.
pub(super) fn is_missing(text: &str) -> bool {
    matches!(
        text,
        "" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "None" | "NULL" | "null" | "\\N"
    )
}

/// A plain number with a decimal comma, without the allocations of the general case.
fn with_marks_swapped(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..text.len())?;
    for (to, from) in swapped.iter_mut().zip(text.bytes()) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            _ => from,
        };
    }
    str::from_utf8(swapped).ok()?.parse().ok()
}

/// The value of a cell under whichever mark gives one.
pub(super) fn guess(text: &str) -> Option<f64> {
    DecimalMark::Point.parse(text).or_else(|| DecimalMark::Comma.parse(text))
}

/// Whether the last row is the sum of the others in every column, beyond what chance would explain:
/// in some column, the sum must have `least_terms` that are not zero.
pub(super) fn ends_in_totals(columns: &[impl AsRef<[f64]>], least_terms: usize) -> bool {
    let split = || columns.iter().filter_map(|column| column.as_ref().split_last());
    split().all(|(last, rest)| (rest.iter().sum::<f64>() - last).abs() <= 1e-6 * last.abs())
        && split()
            .any(|(&last, rest)| last != 0.0 && rest.iter().filter(|&&x| x != 0.0).count() >= least_terms)
}
