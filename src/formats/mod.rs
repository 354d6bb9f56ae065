//! Reads and writes YAML, config files and certificates.

pub(crate) mod duration;
pub(crate) mod edits;
pub(crate) mod properties;
pub(crate) mod shell;
pub(crate) mod template;
pub(crate) mod x509;
pub(crate) mod yaml;
pub(crate) mod yson;

/// Fills a buffer with bytes that are fit for keys.
pub(crate) type Random<'a> = &'a mut dyn FnMut(&mut [u8]);
