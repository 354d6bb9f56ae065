//! Typed values to trees.

use compact_str::CompactString;
use serde::ser::{self, Impossible, Serialize};

use super::{NotJson, Shape};
use crate::input::{Entry, Node, Value};

/// # Panics
/// If the type has no form in JSON. Kubernetes objects all have one.
pub(crate) fn encode(value: &impl Serialize) -> Node {
    value.serialize(Encoder).expect("the type has a form in JSON").value.into()
}

struct Encoded {
    value: Value,
    is_struct: bool,
}

type Outcome = Result<Encoded, NotJson>;

fn done(value: Value) -> Outcome {
    Ok(Encoded { value, is_struct: false })
}

fn key_text(key: &(impl Serialize + ?Sized)) -> Result<CompactString, NotJson> {
    if let Value::Text(key) = key.serialize(Encoder)?.value { Ok(key) } else { Err(NotJson) }
}

struct Encoder;

impl ser::Serializer for Encoder {
    type Ok = Encoded;
    type SerializeSeq = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;

    derived_methods!();

    fn serialize_i64(self, value: i64) -> Outcome {
        done(Value::Int(value))
    }

    fn serialize_f64(self, value: f64) -> Outcome {
        done(Value::number(value))
    }

    fn serialize_bool(self, value: bool) -> Outcome {
        done(Value::Bool(value))
    }

    fn serialize_str(self, value: &str) -> Outcome {
        done(Value::Text(value.into()))
    }

    fn serialize_none(self) -> Outcome {
        done(Value::Null)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items, NotJson> {
        Ok(Items(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Entries, NotJson> {
        Ok(Entries(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Entries, NotJson> {
        self.serialize_map(Some(length))
    }
}

struct Items(Vec<Node>);

impl ser::SerializeSeq for Items {
    type Ok = Encoded;
    type Error = NotJson;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), NotJson> {
        self.0.push(item.serialize(Encoder)?.value.into());
        Ok(())
    }

    fn end(self) -> Outcome {
        done(Value::list(self.0))
    }
}

struct Entries(Vec<Entry>);

impl Entries {
    fn add_field(&mut self, key: &'static str, Encoded { value, is_struct }: Encoded) {
        let shape = match &value {
            Value::Null => Shape::Nothing,
            Value::List(items) if items.is_empty() => Shape::Nothing,
            Value::Map(entries) if entries.is_empty() && is_struct => Shape::EmptyStruct,
            Value::Map(entries) if entries.is_empty() => Shape::Nothing,
            _ => Shape::Something,
        };
        if !shape.is_dropped_at(key) {
            self.0.push(Entry::new(key, value.into()));
        }
    }

    fn sorted(mut self, is_struct: bool) -> Outcome {
        Entry::sort(&mut self.0);
        Ok(Encoded { value: Value::map(self.0), is_struct })
    }
}

impl ser::SerializeStruct for Entries {
    type Ok = Encoded;
    type Error = NotJson;

    #[inline(never)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), NotJson> {
        self.add_field(key, value.serialize(Encoder)?);
        Ok(())
    }

    fn end(self) -> Outcome {
        self.sorted(true)
    }
}

impl ser::SerializeMap for Entries {
    type Ok = Encoded;
    type Error = NotJson;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), NotJson> {
        self.0.push(Entry { key: key_text(key)?, ..Entry::new("", Value::Null.into()) });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), NotJson> {
        self.0.last_mut().ok_or(NotJson)?.node.value = value.serialize(Encoder)?.value;
        Ok(())
    }

    fn end(self) -> Outcome {
        self.sorted(false)
    }
}
