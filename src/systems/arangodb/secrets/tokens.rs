//! Signs the token with which the exporter may read a server's metrics.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use sha2::Sha256;

use super::TOKEN;
use crate::formats::x509::Key;
use crate::model::SecretData;

/// The operator signs with no more of a secret than this.
const LONGEST_SECRET: usize = 64;

#[derive(Serialize)]
struct Header {
    alg: &'static str,
    typ: &'static str,
}

#[derive(Serialize)]
struct Claims {
    allowed_paths: [&'static str; 7],
    iss: &'static str,
    server_id: &'static str,
}

/// The operator's `exporterTokenClaimsMods`. The token never expires.
const EXPORTER: Claims = Claims {
    allowed_paths: [
        "/_admin/statistics",
        "/_admin/statistics-description",
        "/_admin/metrics",
        "/_admin/metrics/v2",
        "/_admin/usage-metrics",
        "/_api/version",
        "/_admin/cluster/health",
    ],
    iss: "arangodb",
    server_id: "exporter",
};

pub(super) fn secret_in(data: &SecretData) -> Result<&[u8], String> {
    let secret = data.get(TOKEN).ok_or_else(|| format!("there is no `{TOKEN}`"))?;
    if secret.trim_ascii().is_empty() { Err(format!("`{TOKEN}` is empty")) } else { Ok(secret) }
}

/// A secret that is a P-256 key in PEM signs by ES256, and any other text by HS256.
pub(super) fn for_exporter(secret: &[u8]) -> Result<String, String> {
    let by_key = Key::from_pem(secret).and_then(|key| token("ES256", |message| key.sign_es256(message)));
    by_key.or_else(|| token("HS256", |message| hs256(secret, message))).ok_or_else(|| format!("`{TOKEN}` cannot sign"))
}

/// Whether `token` is an HS256 JWT that was signed with something other than `secret`.
pub(super) fn is_signed_by_another(token: &[u8], secret: &[u8]) -> bool {
    let differs = || {
        let (message, signature) = std::str::from_utf8(token).ok()?.trim().rsplit_once('.')?;
        let (signature, expected) = (URL_SAFE_NO_PAD.decode(signature).ok()?, hs256(secret, message.as_bytes())?);
        Some(signature.len() == expected.len() && signature != expected)
    };
    differs().unwrap_or(false)
}

fn token(alg: &'static str, sign: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Option<String> {
    let parts = [serde_json::to_vec(&Header { alg, typ: "JWT" }).ok()?, serde_json::to_vec(&EXPORTER).ok()?];
    let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
    Some(format!("{message}.{}", URL_SAFE_NO_PAD.encode(sign(message.as_bytes())?)))
}

fn hs256(secret: &[u8], message: &[u8]) -> Option<Vec<u8>> {
    let secret = secret.trim_ascii();
    let mac = Hmac::<Sha256>::new_from_slice(&secret[..secret.len().min(LONGEST_SECRET)]).ok()?;
    Some(mac.chain_update(message).finalize().into_bytes().to_vec())
}
