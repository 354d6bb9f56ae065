//! Declares the codes that all systems share. A system declares its own with [`codes!`].
//!
//! The comment on each code is the text that users read, in `offprint explain` and in `docs/reference/codes.md`. It is
//! a paragraph on what the code means, an empty line, and numbered steps. A step's further lines are indented by three
//! spaces. One that holds only a command in backticks is printed on a line of its own.

mod commands;
mod dangers;
mod explanation;
mod input;
mod warnings;

pub(crate) use commands::*;
pub(crate) use dangers::*;
pub(crate) use explanation::Part;
pub(crate) use input::*;
pub(crate) use warnings::*;

/// What a code stands for, which decides whether `offprint.dev/allow` may accept it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The input cannot be rendered.
    Error,
    /// The input renders, but probably not as its author meant.
    Warning,
    /// A change that can lose data or take a cluster down. Facts carry these.
    Danger,
}

impl Class {
    /// As the manual writes it.
    pub fn name(self) -> &'static str {
        match self {
            Class::Error => "error",
            Class::Warning => "warning",
            Class::Danger => "danger",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub name: &'static str,
    pub class: Class,
    /// The lines of its comment, which [`Code::explanation`] reads.
    pub text: &'static str,
}

/// Declares a constant for each code, and `ALL` with the whole list.
macro_rules! codes {
    ($($(#[doc = $text:literal])+ $constant:ident: $class:ident = $name:literal;)*) => {
        $(pub(crate) const $constant: $crate::diagnostic::Code = $crate::diagnostic::Code {
            name: $name,
            class: $crate::diagnostic::Class::$class,
            text: concat!($($text, "\n"),+),
        };)*
        pub(crate) const ALL: &[$crate::diagnostic::Code] = &[$($constant),*];
    };
}
pub(crate) use codes;

/// Those that belong to no one system.
pub(crate) fn shared() -> impl Iterator<Item = &'static Code> + Clone {
    [input::ALL, commands::ALL, warnings::ALL, dangers::ALL].into_iter().flatten()
}
