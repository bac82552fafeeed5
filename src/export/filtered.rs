//! A serde adapter that passes each string through a filter on its way to another serializer.

use std::borrow::Cow;

use serde::ser::{self, Serialize, Serializer};

use crate::program::SourceText;

pub trait Filter {
    fn string<'t>(&self, text: &'t str, is_source_text: bool) -> Cow<'t, str>;
}

/// A value, a serializer, or a serializer's state inside a list, map or struct.
pub struct Filtered<'a, T> {
    inner: T,
    context: Context<'a>,
}

#[derive(Clone, Copy)]
struct Context<'a> {
    filter: &'a dyn Filter,
    is_source_text: bool,
}

impl<'a, T> Filtered<'a, T> {
    pub fn new(inner: T, filter: &'a dyn Filter) -> Self {
        Context { filter, is_source_text: false }.wrap(inner)
    }
}

impl<'a> Context<'a> {
    fn wrap<T>(self, inner: T) -> Filtered<'a, T> {
        Filtered { inner, context: self }
    }
}

impl<T: Serialize + ?Sized> Serialize for Filtered<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(self.context.wrap(serializer))
    }
}

/// Methods for values that have no text in them.
macro_rules! pass_on {
    ($($method:ident($($name:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($name),*)
        }
    )*};
}

/// Methods that start a value with parts.
macro_rules! start {
    ($($state:ident = $method:ident($($name:ident: $type:ty),*);)*) => {$(
        type $state = Filtered<'a, S::$state>;

        fn $method(self, $($name: $type),*) -> Result<Self::$state, S::Error> {
            Ok(self.context.wrap(self.inner.$method($($name),*)?))
        }
    )*};
}

/// The name of a type, a variant or a field, which is ours and not the user's.
type Name = &'static str;

impl<'a, S: Serializer> Serializer for Filtered<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        let Context { filter, is_source_text } = self.context;
        self.inner.serialize_str(&filter.string(text, is_source_text))
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<S::Ok, S::Error> {
        self.inner.serialize_bytes(&[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.serialize_some(&self.context.wrap(value))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        mut self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.context.is_source_text |= name == SourceText::NAME;
        self.inner.serialize_newtype_struct(name, &self.context.wrap(value))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.inner.serialize_newtype_variant(name, index, variant, &self.context.wrap(value))
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }

    pass_on! {
        serialize_bool(value: bool); serialize_char(value: char);
        serialize_i8(value: i8); serialize_i16(value: i16); serialize_i32(value: i32); serialize_i64(value: i64);
        serialize_u8(value: u8); serialize_u16(value: u16); serialize_u32(value: u32); serialize_u64(value: u64);
        serialize_i128(value: i128); serialize_u128(value: u128); serialize_f32(value: f32); serialize_f64(value: f64);
        serialize_none(); serialize_unit(); serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    start! {
        SerializeSeq = serialize_seq(length: Option<usize>);
        SerializeMap = serialize_map(length: Option<usize>);
        SerializeTuple = serialize_tuple(length: usize);
        SerializeTupleStruct = serialize_tuple_struct(name: Name, length: usize);
        SerializeStruct = serialize_struct(name: Name, length: usize);
        SerializeTupleVariant = serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize);
        SerializeStructVariant = serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize);
    }
}

/// The states that take the parts of a value.
macro_rules! parts {
    ($($state:ident: $($method:ident($($key:ident)?)),+;)*) => {$(
        impl<S: ser::$state> ser::$state for Filtered<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.inner.$method($($key,)? &self.context.wrap(value))
            })+

            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

parts! {
    SerializeSeq: serialize_element();
    SerializeMap: serialize_key(), serialize_value();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeStruct: serialize_field(key);
    SerializeTupleVariant: serialize_field();
    SerializeStructVariant: serialize_field(key);
}
