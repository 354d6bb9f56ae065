//! Finds the blocks of a PEM file, which may hold several and have any text between them.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use x509_cert::der::pem::{LineEnding, encode_string};

use super::Outcome;

const CERTIFICATE: &str = "CERTIFICATE";

/// The label and the bytes of each block that can be decoded. One with a password cannot.
pub(super) fn blocks(text: &[u8]) -> impl Iterator<Item = (&str, Vec<u8>)> {
    std::str::from_utf8(text).unwrap_or_default().split("-----BEGIN ").skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        let (body, _) = rest.split_once("-----END ")?;
        Some((label, STANDARD.decode(body.split_whitespace().collect::<String>()).ok()?))
    })
}

pub(super) fn certificates(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    blocks(text).filter(|(label, _)| *label == CERTIFICATE).map(|(_, bytes)| bytes)
}

pub(super) fn write_certificate(der: &[u8]) -> Outcome<String> {
    Ok(encode_string(CERTIFICATE, LineEnding::LF, der)?)
}
