//! Typed values to what is tidy to print: keys in order, and nothing that means nothing. A value
//! becomes a tree, or YAML with no tree in between, by the same rules.

/// The methods of a `Serializer` that come down to others, and those for shapes that JSON lacks.
macro_rules! derived_methods {
    () => {
        type Error = NotJson;
        type SerializeTuple = Impossible<Self::Ok, NotJson>;
        type SerializeTupleStruct = Impossible<Self::Ok, NotJson>;
        type SerializeTupleVariant = Impossible<Self::Ok, NotJson>;
        type SerializeStructVariant = Impossible<Self::Ok, NotJson>;

        derived_methods!(serialize_i64: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32);
        derived_methods!(serialize_i64: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);
        derived_methods!(serialize_f64: serialize_f32 f32);

        fn serialize_u64(self, value: u64) -> Outcome {
            match i64::try_from(value) {
                Ok(value) => self.serialize_i64(value),
                Err(_) => self.serialize_f64(value as f64),
            }
        }

        fn serialize_char(self, value: char) -> Outcome {
            self.serialize_str(value.encode_utf8(&mut [0; 4]))
        }

        fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
            value.serialize(self)
        }

        fn serialize_unit(self) -> Outcome {
            self.serialize_none()
        }

        fn serialize_unit_struct(self, _: &'static str) -> Outcome {
            self.serialize_none()
        }

        fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome {
            self.serialize_str(variant)
        }

        fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
            value.serialize(self)
        }

        fn serialize_newtype_variant<T: Serialize + ?Sized>(
            self,
            _: &'static str,
            _: u32,
            _: &'static str,
            _: &T,
        ) -> Outcome {
            Err(NotJson)
        }

        derived_methods!(no serialize_bytes(&[u8]) -> Self::Ok);
        derived_methods!(no serialize_tuple(usize) -> Self::SerializeTuple);
        derived_methods!(no serialize_tuple_struct(&'static str, usize) -> Self::SerializeTuple);
        derived_methods!(no serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTuple);
        derived_methods!(no serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTuple);
    };
    (no $method:ident($($type:ty),*) -> $result:ty) => {
        fn $method(self, $(_: $type),*) -> Result<$result, NotJson> {
            Err(NotJson)
        }
    };
    ($wide:ident: $($method:ident $type:ty),*) => {
        $(fn $method(self, value: $type) -> Outcome { self.$wide(value.into()) })*
    };
}

mod order;
mod scalars;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use std::fmt;

use serde::ser;

pub(crate) use text::{tree_as_yaml, yaml};
pub(crate) use tree::encode;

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

/// What a value turned out to be.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Null, or a list or map with nothing in it.
    Nothing,
    EmptyStruct,
    Something,
}

impl Shape {
    /// Whether a struct's field of this shape is left out.
    #[inline]
    fn is_dropped_at(self, key: &str) -> bool {
        match self {
            Shape::Nothing => true,
            Shape::EmptyStruct if SAME_AS_ABSENT.contains(&key) => true,
            _ => key == "status",
        }
    }
}

/// Bytes, a tuple, a variant with content, or a key that is no string.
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
