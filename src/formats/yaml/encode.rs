//! Encodes a typed value as a tree that is tidy to print: keys are in order, and empty fields are left out.

use std::fmt;

use compact_str::CompactString;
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

type Outcome = Result<Encoded, NotJson>;

fn done(value: Value) -> Outcome {
    Ok(Encoded { value, is_struct: false })
}

fn key_text(key: &(impl Serialize + ?Sized)) -> Result<CompactString, NotJson> {
    if let Value::Text(key) = key.serialize(Encoder)?.value { Ok(key) } else { Err(NotJson) }
}

/// The value is bytes, a tuple, a variant with content, or a key that is no string.
#[derive(Debug)]
struct NotJson;

impl fmt::Display for NotJson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the type has no form in JSON")
    }
}

impl std::error::Error for NotJson {}

impl ser::Error for NotJson {
    fn custom<T: fmt::Display>(_: T) -> NotJson {
        NotJson
    }
}

struct Encoder;

/// Defines the methods for narrower numbers.
macro_rules! widened {
    ($wide:ident: $($method:ident $type:ty),*) => {
        $(fn $method(self, value: $type) -> Outcome { self.$wide(value.into()) })*
    };
}

/// Defines the methods for shapes that JSON lacks.
macro_rules! refused {
    ($($method:ident($($type:ty),*) -> $result:ty;)*) => {
        $(fn $method(self, $(_: $type),*) -> Result<$result, NotJson> { Err(NotJson) })*
    };
}

impl ser::Serializer for Encoder {
    type Ok = Encoded;
    type SerializeSeq = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type Error = NotJson;
    type SerializeTuple = Impossible<Encoded, NotJson>;
    type SerializeTupleStruct = Self::SerializeTuple;
    type SerializeTupleVariant = Self::SerializeTuple;
    type SerializeStructVariant = Self::SerializeTuple;

    widened!(serialize_i64: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32);
    widened!(serialize_i64: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);
    widened!(serialize_f64: serialize_f32 f32);

    refused! {
        serialize_bytes(&[u8]) -> Encoded;
        serialize_tuple(usize) -> Self::SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> Self::SerializeTuple;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTuple;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTuple;
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Outcome {
        Err(NotJson)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        done(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        done(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.serialize_str(&value.to_string())
    }

    fn serialize_u64(self, value: u64) -> Outcome {
        done(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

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
        let means_nothing = match &value {
            Value::Null => true,
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty() && (!is_struct || SAME_AS_ABSENT.contains(&key)),
            _ => false,
        };
        // An object's status is a map. A Job's failure policy has a `status` too, which is text.
        let is_status = key == "status" && matches!(value, Value::Map(_));
        if !means_nothing && !is_status {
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
