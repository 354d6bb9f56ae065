//! Typed values to trees that are tidy to print: keys in order, and nothing that means nothing.

use std::fmt;

use serde::ser::{self, Impossible, Serialize};

use super::{Entry, Node, Value};

/// Fields where an empty struct means the same as none. Elsewhere it is kept, because it may be
/// the whole point, as in `emptyDir: {}` or a selector that matches everything.
const SAME_AS_ABSENT: [&str; 9] = [
    "affinity",
    "capabilities",
    "lifecycle",
    "metadata",
    "nodeAffinity",
    "podAffinity",
    "podAntiAffinity",
    "resources",
    "securityContext",
];

/// # Panics
/// If the type has no form in JSON. Kubernetes objects all have one.
pub(crate) fn encode(value: &impl Serialize) -> Node {
    value.serialize(Encoder).expect("the type has a form in JSON").value.into()
}

struct Encoded {
    value: Value,
    is_struct: bool,
}

#[derive(Debug)]
struct NotJson(String);

impl fmt::Display for NotJson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for NotJson {}

impl ser::Error for NotJson {
    fn custom<T: fmt::Display>(message: T) -> NotJson {
        NotJson(message.to_string())
    }
}

type Outcome = Result<Encoded, NotJson>;
type Never = Impossible<Encoded, NotJson>;

fn done(value: Value) -> Outcome {
    Ok(Encoded { value, is_struct: false })
}

fn unsupported<T>(what: &str) -> Result<T, NotJson> {
    Err(NotJson(format!("{what} cannot be encoded")))
}

struct Encoder;

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {
        $(fn $method(self, value: $type) -> Outcome { done(Value::Int(value.into())) })*
    };
}

impl ser::Serializer for Encoder {
    type Ok = Encoded;
    type Error = NotJson;
    type SerializeSeq = Items;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Never;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32);

    fn serialize_u64(self, value: u64) -> Outcome {
        done(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn serialize_f32(self, value: f32) -> Outcome {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Outcome {
        done(Value::number(value))
    }

    fn serialize_bool(self, value: bool) -> Outcome {
        done(Value::Bool(value))
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Outcome {
        done(Value::Text(value.into()))
    }

    fn serialize_bytes(self, _: &[u8]) -> Outcome {
        unsupported("bytes")
    }

    fn serialize_none(self) -> Outcome {
        done(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        done(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        done(Value::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Outcome {
        unsupported(name)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items, NotJson> {
        Ok(Items(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_tuple(self, _: usize) -> Result<Never, NotJson> {
        unsupported("a tuple")
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Never, NotJson> {
        unsupported(name)
    }

    fn serialize_tuple_variant(self, name: &'static str, _: u32, _: &'static str, _: usize) -> Result<Never, NotJson> {
        unsupported(name)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Entries, NotJson> {
        Ok(Entries(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_struct(self, _: &'static str, length: usize) -> Result<Entries, NotJson> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(self, name: &'static str, _: u32, _: &'static str, _: usize) -> Result<Never, NotJson> {
        unsupported(name)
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
        let means_nothing = match &value {
            Value::Null => true,
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty() && (!is_struct || SAME_AS_ABSENT.contains(&key)),
            _ => false,
        };
        if !means_nothing && key != "status" {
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
        let Value::Text(key) = key.serialize(Encoder)?.value else { return unsupported("a key that is no string") };
        self.0.push(Entry { key, ..Entry::new("", Value::Null.into()) });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), NotJson> {
        let Some(entry) = self.0.last_mut() else { return unsupported("a value with no key") };
        entry.node.value = value.serialize(Encoder)?.value;
        Ok(())
    }

    fn end(self) -> Outcome {
        self.sorted(false)
    }
}
