//! Mints the CA, and the keyfile that it signs for each member.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use super::data;
use crate::formats::x509::{AltName, Authority, DAY, Draft, Key};
use crate::model::{Random, SecretData};

/// Where the CA's Secret holds its certificate and its key.
pub(super) const CA_KEYS: [&str; 2] = ["ca.crt", "ca.key"];
const CA_DAYS: u32 = 10 * 365;

pub(super) fn authority(deployment: &str, random: Random<'_>, now: SystemTime) -> Result<SecretData, String> {
    let (key, name) = (Key::generate_p256(random)?, format!("{deployment} Root Certificate"));
    let certificate = Authority::self_signed(&draft(&name, now, now + DAY * CA_DAYS), &key, random)?;
    Ok(data([(CA_KEYS[0], certificate), (CA_KEYS[1], key.to_pem()?)]))
}

/// What arangod reads as `--ssl.keyfile`: a certificate, those of its CA, and then its key.
pub(super) fn keyfile(
    ca: &SecretData,
    names: &[String],
    ttl: Option<Duration>,
    random: Random<'_>,
    now: SystemTime,
) -> Result<String, String> {
    let (ca, key) = (Authority::read(ca, CA_KEYS, now)?, Key::generate_p256(random)?);
    let until = ttl.map_or(ca.expiry, |ttl| now + ttl);
    let common_name = names.first().map_or("", String::as_str);
    let draft = Draft { names: &alt_names(names), is_for_server: true, ..draft(common_name, now, until) };
    Ok([ca.issue(&draft, &key, random)?, ca.chain()?, key.to_pem()?].concat())
}

/// Each once, by its type.
pub(super) fn alt_names(names: &[String]) -> Vec<AltName> {
    let mut typed = Vec::new();
    for name in names {
        let name = match name.parse::<IpAddr>() {
            Ok(address) => AltName::Address(address.to_canonical()),
            Err(_) if name.contains('@') => AltName::Email(name.clone()),
            Err(_) => AltName::Host(name.clone()),
        };
        if !typed.contains(&name) {
            typed.push(name);
        }
    }
    typed
}

fn draft(common_name: &str, from: SystemTime, until: SystemTime) -> Draft<'_> {
    Draft { organization: "ArangoDB", unit: None, common_name, names: &[], is_for_server: false, from, until }
}
