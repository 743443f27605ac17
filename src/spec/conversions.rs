//! What converts to a [`Value`] or a [`Section`].

use super::{Section, Value};

macro_rules! from_integers {
    ($($integer:ty)+) => {$(
        impl From<$integer> for Value {
            fn from(whole: $integer) -> Self {
                Self::Integer(whole as i128)
            }
        }
    )+};
}

from_integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Float(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Section> for Value {
    fn from(section: Section) -> Self {
        Self::Section(section)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const LENGTH: usize> From<[T; LENGTH]> for Value {
    fn from(items: [T; LENGTH]) -> Self {
        Vec::from(items).into()
    }
}

impl From<&str> for Section {
    fn from(kind: &str) -> Self {
        Self::kind(kind)
    }
}

impl From<Vec<f64>> for Section {
    fn from(means: Vec<f64>) -> Self {
        Self::arms(means)
    }
}

impl<const ARMS: usize> From<[f64; ARMS]> for Section {
    fn from(means: [f64; ARMS]) -> Self {
        Self::arms(means)
    }
}
