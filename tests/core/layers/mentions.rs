//! Finds the paths and words that Rust code mentions. Comments and tests are not code.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

#[derive(Default)]
pub struct Mentions {
    /// With `use` groups spelt out, and with `self` and `super` resolved to start from `crate`.
    pub paths: Vec<Vec<String>>,
    /// Identifiers and literals.
    pub words: Vec<String>,
}

impl Mentions {
    /// `module` is that of the file, such as `crate::render::item`.
    pub fn of(module: &[String], source: &str) -> Mentions {
        let mut mentions = Mentions::default();
        mentions.scan(source.parse().unwrap(), module, &[]);
        mentions
    }

    /// `prefix` is what stands before the braces of a `use` group.
    fn scan(&mut self, stream: TokenStream, module: &[String], prefix: &[String]) {
        let tokens = Vec::from_iter(stream);
        let mut rest = tokens.as_slice();
        while !rest.is_empty() {
            rest = match rest {
                [hash, TokenTree::Group(attribute), after @ ..] if is(hash, "#") => {
                    let text = attribute.stream().to_string().replace(' ', "");
                    if !text.starts_with("doc=") {
                        self.scan(attribute.stream(), module, &[]);
                    }
                    if text == "cfg(test)" { past_item(after) } else { after }
                }
                [hash, bang, TokenTree::Group(_), after @ ..] if is(hash, "#") && is(bang, "!") => after,
                [word, TokenTree::Group(_), after @ ..] if is(word, "pub") => after,
                [word, name, TokenTree::Group(body), after @ ..] if is(word, "mod") => {
                    self.scan(body.stream(), &[module, &[name.to_string()]].concat(), &[]);
                    after
                }
                [TokenTree::Group(group), after @ ..] => {
                    self.scan(group.stream(), module, prefix);
                    after
                }
                [TokenTree::Literal(literal), after @ ..] => {
                    self.words.push(literal.to_string());
                    after
                }
                [TokenTree::Punct(mark), after @ ..] if mark.as_char() != '*' => after,
                _ => self.path(rest, module, prefix),
            };
        }
    }

    /// Takes the path at the start of `rest`, and returns what follows it.
    fn path<'t>(&mut self, mut rest: &'t [TokenTree], module: &[String], prefix: &[String]) -> &'t [TokenTree] {
        let mut path = prefix.to_vec();
        loop {
            path.push(rest[0].to_string());
            self.words.push(rest[0].to_string());
            match &rest[1..] {
                [one, two, after @ ..] if is(one, ":") && is(two, ":") => match after {
                    [TokenTree::Group(group), after @ ..] => {
                        self.scan(group.stream(), module, &path);
                        return after;
                    }
                    _ => rest = after,
                },
                after => {
                    // A lone `self` is a method's receiver.
                    if path != ["self"] {
                        self.paths.push(resolved(path, module));
                    }
                    return match after {
                        [word, _, after @ ..] if is(word, "as") && !prefix.is_empty() => after,
                        _ => after,
                    };
                }
            }
        }
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

/// An item ends with a semicolon or with its body.
fn past_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
    tokens.iter().position(|token| is(token, ";") || is_body(token)).map_or(&[], |end| &tokens[end + 1..])
}

fn resolved(path: Vec<String>, module: &[String]) -> Vec<String> {
    let mut whole = if ["self", "super"].contains(&path[0].as_str()) { module.to_vec() } else { Vec::new() };
    for part in path {
        match part.as_str() {
            "self" => {}
            "super" => drop(whole.pop()),
            _ => whole.push(part),
        }
    }
    whole
}
