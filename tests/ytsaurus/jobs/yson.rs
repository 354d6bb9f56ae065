//! Converts between YSON and JSON, apart from the product's own code. As in YTsaurus's JSON, a string
//! has one character for each byte. Attributes are dropped.

use serde_json::{Map, Value as Json, json};

pub fn bytes_as_text(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().copied().map(char::from).collect()
}

pub fn read(text: impl AsRef<[u8]>) -> Result<Json, String> {
    let mut reader = Reader(text.as_ref());
    let value = reader.value().filter(|_| reader.peek().is_none());
    value.ok_or_else(|| format!("not YSON: {}", bytes_as_text(text.as_ref())))
}

pub fn write(value: &Json) -> String {
    match value {
        Json::Null => "#".into(),
        Json::Bool(value) => format!("%{value}"),
        Json::Number(number) => number.to_string(),
        Json::String(text) => {
            let spelt = |it: char| match it {
                '"' | '\\' => format!("\\{it}"),
                ' '..='~' => it.to_string(),
                _ => format!("\\{:03o}", u32::from(it)),
            };
            format!("\"{}\"", text.chars().map(spelt).collect::<String>())
        }
        Json::Array(items) => format!("[{}]", items.iter().map(|it| write(it) + ";").collect::<String>()),
        Json::Object(entries) => {
            let entry = |(key, value)| format!("{}={};", write(&json!(key)), write(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<String>())
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.0 = self.0.trim_ascii_start();
        self.0.first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.take(1, |_| true).len() == 1
    }

    fn take(&mut self, most: usize, wanted: impl Fn(u8) -> bool) -> String {
        let (taken, rest) = self.0.split_at(self.0.iter().take(most).take_while(|&&byte| wanted(byte)).count());
        self.0 = rest;
        bytes_as_text(taken)
    }

    fn value(&mut self) -> Option<Json> {
        if self.eat(b'<') {
            self.entries(b'>')?;
        }
        if self.eat(b'{') {
            return self.entries(b'}').map(Json::Object);
        }
        if self.eat(b'[') {
            let mut items = Vec::new();
            while !self.eat(b']') {
                items.push(self.value()?);
                (self.eat(b';') || self.peek()? == b']').then_some(())?;
            }
            return Some(items.into());
        }
        if self.eat(b'"') {
            return self.string().map(Json::String);
        }
        let word = self.take(usize::MAX, |byte| byte.is_ascii_alphanumeric() || b"_-+.%#".contains(&byte));
        match word.as_str() {
            "#" => Some(Json::Null),
            "%true" | "%false" => Some(json!(word == "%true")),
            _ if word.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') => Some(json!(word)),
            _ => word.trim_end_matches('u').parse().ok().map(Json::Number),
        }
    }

    fn entries(&mut self, close: u8) -> Option<Map<String, Json>> {
        let mut entries = Map::new();
        while !self.eat(close) {
            let key = self.value()?.as_str()?.to_owned();
            self.eat(b'=').then_some(())?;
            entries.insert(key, self.value()?).is_none().then_some(())?;
            (self.eat(b';') || self.peek()? == close).then_some(())?;
        }
        Some(entries)
    }

    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text += &self.take(usize::MAX, |byte| !b"\"\\".contains(&byte));
            if self.take(1, |_| true).chars().next()? == '"' {
                return Some(text);
            }
            let octal = self.take(3, |byte| (b'0'..=b'7').contains(&byte));
            text.push(match u8::from_str_radix(&octal, 8) {
                Ok(byte) => byte.into(),
                Err(_) => match self.take(1, |_| true).chars().next()? {
                    'x' => u8::from_str_radix(&self.take(2, |_| true), 16).ok()?.into(),
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                },
            });
        }
    }
}
