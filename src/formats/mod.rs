//! Config files and certificates: reading them as values, and writing those that are text.

pub(crate) mod duration;
mod hex;
pub(crate) mod lines;
pub(crate) mod properties;
pub(crate) mod shell;
pub(crate) mod template;
pub(crate) mod x509;
pub(crate) mod yson;

pub(crate) use hex::hex;

/// Fills a buffer with bytes that are fit for keys.
pub(crate) type Random<'a> = &'a mut dyn FnMut(&mut [u8]);
