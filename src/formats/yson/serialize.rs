//! Turns typed structs into YSON values. A Rust type decides the YSON type: `i32` gives `2`, `u32` gives `2u` and `f64`
//! gives `2.0`. A field that is `None` is left out.

use std::fmt::Error;

use compact_str::CompactString;
use serde::ser::{self, Impossible, Serialize};

use super::Yson;

impl Yson {
    /// For types whose maps have strings for keys, and whose enums hold no data or are untagged.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Yson {
        value.serialize(Serializer).expect("each type that is written as YSON has a form in it").unwrap_or(Yson::Entity)
    }
}

/// `None` stands for Rust's `None`.
type Written = Result<Option<Yson>, Error>;
type Unsupported = Impossible<Option<Yson>, Error>;

struct Serializer;

macro_rules! scalars {
    ($($method:ident: $type:ty => $variant:ident,)*) => {
        $(fn $method(self, value: $type) -> Written {
            Ok(Some(Yson::$variant(value.into())))
        })*
    };
}

impl ser::Serializer for Serializer {
    type Ok = Option<Yson>;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeTupleStruct = Unsupported;
    type SerializeTupleVariant = Unsupported;
    type SerializeStructVariant = Unsupported;

    scalars! {
        serialize_bool: bool => Bool,
        serialize_i8: i8 => Int,
        serialize_i16: i16 => Int,
        serialize_i32: i32 => Int,
        serialize_i64: i64 => Int,
        serialize_u8: u8 => Uint,
        serialize_u16: u16 => Uint,
        serialize_u32: u32 => Uint,
        serialize_u64: u64 => Uint,
        serialize_f32: f32 => Double,
        serialize_f64: f64 => Double,
        serialize_char: char => String,
        serialize_str: &str => String,
        serialize_bytes: &[u8] => Bytes,
    }

    fn serialize_none(self) -> Written {
        Ok(None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        Ok(Some(Yson::Entity))
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Written {
        Err(Error)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items, Error> {
        Ok(Items(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_tuple(self, length: usize) -> Result<Items, Error> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Unsupported, Error> {
        Err(Error)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Unsupported, Error> {
        Err(Error)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Entries, Error> {
        Ok(Entries { all: Vec::with_capacity(length.unwrap_or(16)), key: CompactString::default() })
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Entries, Error> {
        self.serialize_map(Some(length))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Unsupported, Error> {
        Err(Error)
    }
}

struct Items(Vec<Yson>);

impl ser::SerializeSeq for Items {
    type Ok = Option<Yson>;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.0.push(item.serialize(Serializer)?.unwrap_or(Yson::Entity));
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Some(Yson::List(self.0)))
    }
}

impl ser::SerializeTuple for Items {
    type Ok = Option<Yson>;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        ser::SerializeSeq::serialize_element(self, item)
    }

    fn end(self) -> Written {
        ser::SerializeSeq::end(self)
    }
}

struct Entries {
    all: Vec<(CompactString, Yson)>,
    /// The key whose value comes next.
    key: CompactString,
}

impl ser::SerializeMap for Entries {
    type Ok = Option<Yson>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Some(Yson::String(key)) = key.serialize(Serializer)? else { return Err(Error) };
        self.key = key.into();
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        if let Some(value) = value.serialize(Serializer)? {
            self.all.push((std::mem::take(&mut self.key), value));
        }
        Ok(())
    }

    fn end(self) -> Written {
        Ok(Some(Yson::Map(self.all.into())))
    }
}

impl ser::SerializeStruct for Entries {
    type Ok = Option<Yson>;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Error> {
        self.key = CompactString::const_new(key);
        ser::SerializeMap::serialize_value(self, value)
    }

    fn end(self) -> Written {
        ser::SerializeMap::end(self)
    }
}
