//! Answers for scripts: named raw values.

use serde::{Serialize, Serializer};

/// Values under the field names that scripts rely on. In JSON it is an object, in this order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record(pub Vec<(&'static str, Value)>);

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Text(String),
    Whole(u64),
    Real(f64),
    Flag(bool),
    List(Vec<Value>),
    Record(Record),
    Missing,
}

impl Record {
    pub fn with(mut self, field: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((field, value.into()));
        self
    }

    pub fn get(&self, field: &str) -> &Value {
        self.0.iter().find(|(name, _)| *name == field).map_or(&Value::Missing, |(_, value)| value)
    }
}

macro_rules! values_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )*};
}

values_from! {
    String => Self::Text,
    &str => |text: &str| Self::Text(text.to_owned()),
    u64 => Self::Whole,
    u32 => |number| Self::Whole(u64::from(number)),
    usize => |number| Self::Whole(number as u64),
    f64 => Self::Real,
    bool => Self::Flag,
    Record => Self::Record,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Self {
        source.map_or(Self::Missing, Into::into)
    }
}

impl Value {
    /// One of XLA's times, which have 32 bits. Through its shortest text, 0.1 doesn't become 0.10000000149011612.
    pub fn micros(time: f64) -> Self {
        fast_float2::parse::<f64, _>((time as f32).to_string()).ok().into()
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(field, value)| (field, value)))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Whole(number) => serializer.serialize_u64(*number),
            Self::Real(number) if number.is_finite() => serializer.serialize_f64(*number),
            // JSON has no `inf`, `-inf` or `NaN`.
            Self::Real(number) => serializer.collect_str(number),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            Self::List(items) => items.serialize(serializer),
            Self::Record(record) => record.serialize(serializer),
            Self::Missing => serializer.serialize_none(),
        }
    }
}
