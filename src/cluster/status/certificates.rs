//! Finds the certificates in a set's live Secrets that are near their end.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use x509_cert::der::{DateTime, DecodePem as _};

use crate::cluster::client::ApiObject;
use crate::cluster::set::{Desired, used_by};
use crate::input::Data;
use crate::k8s::Id;

const DAY: u64 = 24 * 3600;
const NEAR: Duration = Duration::from_secs(30 * DAY);
const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Certificate {
    pub namespace: String,
    pub secret: String,
    pub key: String,
    /// RFC 3339
    pub not_after: String,
    /// Whole days. Below 0 once it has expired.
    pub days_left: i64,
}

/// Those of the input, those that an operator would generate, and those that pods read.
pub(super) fn secrets_of(desired: &Desired) -> BTreeSet<Id> {
    let generated = desired.secrets.involved().map(|(namespace, name)| Id::new("", "Secret", namespace, name));
    let used = desired.objects.iter().flat_map(|wanted| used_by(wanted));
    let given = desired.objects.iter().map(|wanted| wanted.id.clone());
    generated.chain(used).chain(given).filter(|id| id.is("", "Secret")).collect()
}

pub(super) fn near_expiry(secret: &ApiObject, now: SystemTime) -> Vec<Certificate> {
    let values = Data::values_in(&secret.tree, "", "Secret");
    let each = values.into_iter().filter_map(|(key, value)| {
        let end = first_end(&String::from_utf8_lossy(&value)).filter(|end| end.to_system_time() < now + NEAR)?;
        let days_left = match end.to_system_time().duration_since(now) {
            Ok(left) => (left.as_secs() / DAY).cast_signed(),
            Err(past) => -1 - (past.duration().as_secs() / DAY).cast_signed(),
        };
        let (namespace, name) = (secret.id.namespace.to_string(), secret.id.name.to_string());
        Some(Certificate { namespace, secret: name, key: key.to_owned(), not_after: end.to_string(), days_left })
    });
    each.collect()
}

/// The first certificate is the holder's own. A key, a chain or a bundle may stand around it.
fn first_end(text: &str) -> Option<DateTime> {
    let rest = &text[text.find(BEGIN)?..];
    let certificate = x509_cert::Certificate::from_pem(&rest[..rest.find(END)? + END.len()]).ok()?;
    Some(certificate.tbs_certificate().validity().not_after.to_date_time())
}
