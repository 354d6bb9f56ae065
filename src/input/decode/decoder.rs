//! Decodes one node as the type that serde asks for.

use std::cell::RefCell;

use serde::de::{self, IntoDeserializer, Visitor};

use super::access::{Fields, Items, Pairs};
use super::notes::{Failure, Lesson, Notes};
use crate::diagnostic::{Code, Problem, Span, codes, instead_of, quoted};
use crate::input::{Node, Path, Value};
use crate::k8s::quantity::Amount;

static BLANK: Node = Node { value: Value::Null, span: Span::NOWHERE };

#[derive(Clone, Copy)]
pub(super) struct Decoder<'a> {
    pub node: &'a Node,
    /// Where a message about this node points, and one about its parent.
    pub span: Span,
    pub holder: Span,
    pub path: &'a Path<'a>,
    pub notes: &'a Notes<'a>,
    /// Set for a struct that shares its map with others. It adds its fields, and the outermost
    /// struct judges what is unknown.
    pub shared: Option<&'a RefCell<Vec<&'static str>>>,
}

impl<'a> Decoder<'a> {
    pub fn new(node: &'a Node, path: &'a Path<'a>, notes: &'a Notes<'a>) -> Decoder<'a> {
        Decoder { node, span: node.span, holder: node.span, path, notes, shared: None }
    }

    pub fn child<'b>(&self, node: &'b Node, span: Span, path: &'b Path<'b>) -> Decoder<'b>
    where
        'a: 'b,
    {
        Decoder { node, span, holder: self.span, path, notes: self.notes, shared: None }
    }

    /// A stand-in for a value that is already reported. It gives whatever is asked, and says nothing.
    pub fn blank(&self) -> Decoder<'a> {
        Decoder { node: &BLANK, shared: None, ..*self }
    }

    pub fn is_blank(&self) -> bool {
        std::ptr::eq(self.node, &BLANK)
    }

    /// "`spec.replicas`", or "the document" at the root.
    pub fn subject(&self) -> String {
        Some(self.path.dotted()).filter(|path| !path.is_empty()).map_or("the document".to_owned(), |path| quoted(&path))
    }

    /// Ties a failure that no deeper node has claimed to this one.
    pub fn blame(&self, failure: Failure) -> Failure {
        let Failure::Refused(reason) = failure else { return failure };
        let problem = Problem::new(codes::INVALID_VALUE, self.span, format!("{} is not valid", self.subject()), reason);
        Failure::Learnt(Box::new(Lesson::Refuses { node: self.node, problem }))
    }

    fn report(&self, code: Code, complaint: &str, hint: &str) {
        if !self.is_blank() {
            self.notes
                .report(Problem::new(code, self.span, format!("{} {complaint}", self.subject()), hint), self.holder);
        }
    }

    fn mismatch(&self, expected: &str, hint: &str) {
        let hint = if self.node.is_null() { "remove the empty item, or fill it in" } else { hint };
        self.report(codes::WRONG_TYPE, &format!("must be {expected}, but is {}", self.node.value.description()), hint);
    }

    fn integer(&self, least: i64, most: i64) -> i64 {
        let beyond =
            || self.report(codes::INVALID_VALUE, "is out of range", &format!("use a number from {least} to {most}"));
        match self.node.value {
            Value::Int(value) if (least..=most).contains(&value) => return value,
            Value::Int(_) => beyond(),
            Value::Float(value) if value.fract() == 0.0 => beyond(),
            _ => self.mismatch("a whole number", "write only digits, with no quotes"),
        }
        1
    }

    fn text(&self) -> Option<&'a str> {
        match self.node.value {
            Value::Text(ref text) => return Some(text),
            Value::Bool(_) => {
                self.mismatch("a string", "put it in quotes: without them, words like `yes`, `on` and `n` are booleans")
            }
            Value::Int(_) | Value::Float(_) => self.mismatch("a string", "put it in quotes"),
            _ => self.mismatch("a string", "write one value on the same line as its key"),
        }
        None
    }

    fn quantity(&self) -> String {
        let amount = match &self.node.value {
            Value::Text(text) => Amount::parse(text.trim()),
            Value::Int(number) => Amount::parse(&number.to_string()),
            Value::Float(number) => Amount::parse(&number.to_string()),
            _ => None,
        };
        amount.map_or_else(
            || {
                let hint = "write a number with an optional unit, such as `500m`, `2` or `8Gi`";
                self.report(codes::INVALID_VALUE, "is not a quantity", hint);
                String::new()
            },
            |amount| amount.to_string(),
        )
    }

    fn variant(&self, variants: &'static [&'static str]) -> &'static str {
        let fallback = variants.first().copied().unwrap_or_default();
        let Some(text) = self.text() else { return fallback };
        variants.iter().copied().find(|variant| *variant == text).unwrap_or_else(|| {
            let hint = instead_of(text, variants.iter().copied().filter(|variant| !variant.is_empty()));
            self.report(codes::INVALID_VALUE, &format!("cannot be {}", quoted(text)), &hint);
            fallback
        })
    }

    fn as_map(&self) -> Decoder<'a> {
        if self.node.is_map() {
            return *self;
        }
        self.mismatch("a map", "write `key: value` lines under it, indented, with a space after each colon");
        self.blank()
    }

    fn as_list(&self) -> Decoder<'a> {
        if matches!(self.node.value, Value::List(_)) {
            return *self;
        }
        self.mismatch("a list", "start each item with `- `");
        self.blank()
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            visitor.visit_i64(self.integer(<$type>::MIN as i64, i64::try_from(<$type>::MAX).unwrap_or(i64::MAX)))
        })*
    };
}

impl<'de> de::Deserializer<'de> for Decoder<'_> {
    type Error = Failure;

    integers!(deserialize_i32: i32, deserialize_i64: i64, deserialize_u8: u8, deserialize_u16: u16);
    integers!(deserialize_u32: u32, deserialize_u64: u64);

    serde::forward_to_deserialize_any! { i8 i16 char bytes byte_buf unit unit_struct tuple tuple_struct identifier }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match &self.node.value {
            // The one type of Kubernetes that takes anything is IntOrString.
            Value::Null if self.is_blank() => visitor.visit_i64(1),
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(value) => visitor.visit_i64(*value),
            Value::Float(value) => visitor.visit_f64(*value),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(_) => visitor.visit_seq(Items::new(self)),
            Value::Map(_) => visitor.visit_map(Pairs::new(self)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if !matches!(self.node.value, Value::Bool(_)) {
            self.mismatch("a boolean", "write `true` or `false`, with no quotes");
        }
        visitor.visit_bool(matches!(self.node.value, Value::Bool(true)))
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_f64(match self.node.value {
            Value::Int(value) => value as f64,
            Value::Float(value) => value,
            _ => {
                self.mismatch("a number", "write it with no quotes");
                1.0
            }
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_str(self.text().unwrap_or_default())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Failure> {
        if name == "Quantity" {
            return visitor.visit_newtype_struct(self.quantity().into_deserializer());
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_enum(self.variant(variants).into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_seq(Items::new(self.as_list()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_map(Pairs::new(self.as_map()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let known = RefCell::new(Vec::new());
        let mut access = Fields::new(self.as_map(), name, fields, self.shared.unwrap_or(&known));
        let outcome = visitor.visit_map(&mut access);
        access.finish(self.shared.is_none());
        outcome.map_err(|failure| match failure {
            Failure::Missing(field) => Failure::Learnt(Box::new(Lesson::Requires { of: name, field })),
            other => other,
        })
    }
}
