//! Reads a form or a query into a struct that derives `Deserialize`.
//!
//! | a field of type | holds |
//! |---|---|
//! | `String` | The first value of its name, or nothing |
//! | `Option<String>` | The same, unless it is blank |
//! | `bool` | Whether it is filled, as a ticked box or a pressed button is |
//! | `Vec<String>` | Every value of its name |
//! | `Parsed<T>`, `Edited<T>`, `LocalTime` | Text that may be refused, once the handler asks for its value |
//! | another struct | More fields of the same form |
//!
//! So reading never refuses anything, and each handler decides the order of its refusals.

use std::cell::Cell;

use serde::de::value::{Error, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::fields::{Fields, was};

thread_local! {
    /// The field being read. A refusal needs its name as a `&'static str`, which serde can't pass to a value.
    static NAME: Cell<&'static str> = const { Cell::new("") };
}

impl Fields {
    pub fn read<T: DeserializeOwned>(&self) -> T {
        T::deserialize(Reader { fields: self, name: "" }).expect("a form has only types that any text fits")
    }
}

/// All that a form says of one field.
pub(super) struct RawField {
    pub name: &'static str,
    pub typed: Option<String>,
    pub shown: Option<String>,
}

impl<'de> Deserialize<'de> for RawField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (typed, shown) = <(Vec<String>, Vec<String>)>::deserialize(deserializer)?;
        Ok(Self { name: NAME.get(), typed: typed.into_iter().next(), shown: shown.into_iter().next() })
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    fields: &'a Fields,
    name: &'static str,
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.fields.text(self.name))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.fields.filled(self.name).is_some())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.fields.filled(self.name).is_some() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::<_, Error>::new(self.fields.all(self.name)))
    }

    /// Only a [`RawField`] asks for a tuple.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        NAME.set(self.name);
        let shown_name = was(self.name);
        let typed: Vec<&str> = self.fields.all(self.name).take(1).collect();
        let shown: Vec<&str> = self.fields.all(&shown_name).take(1).collect();
        visitor.visit_seq(SeqDeserializer::<_, Error>::new([typed, shown].into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let readers = names.iter().map(|&name| Reader { fields: self.fields, name });
        visitor.visit_seq(SeqDeserializer::<_, Error>::new(readers))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        tuple_struct map enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Error> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
