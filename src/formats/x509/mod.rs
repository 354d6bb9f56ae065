//! Reads and writes keys and certificates as PEM. What a certificate says is up to the system that asks for it.

mod authority;
mod key;
mod pem;

use std::error::Error;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use rcgen::{CertificateParams, CustomExtension, DistinguishedName, DnType, KeyIdMethod, KeyUsagePurpose};
use x509_cert::Certificate;
use x509_cert::der::asn1::{Ia5String, OctetString};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectAltName, SubjectKeyIdentifier};

use super::Random;
pub(crate) use authority::Authority;
pub(crate) use key::Key;

pub(crate) const DAY: Duration = Duration::from_secs(24 * 3600);
/// A certificate is valid from this long ago, in case a node's clock is behind.
const CLOCK_SKEW: Duration = Duration::from_secs(3600);
const SUBJECT_ALT_NAME: [u64; 4] = [2, 5, 29, 17];

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One of the names that a certificate is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AltName {
    Host(String),
    Address(IpAddr),
    Email(String),
    /// An object identifier, in dotted numbers.
    Registered(&'static str),
}

impl AltName {
    fn encoded(&self) -> Outcome<GeneralName> {
        Ok(match self {
            AltName::Host(host) => GeneralName::DnsName(Ia5String::new(host)?),
            AltName::Address(IpAddr::V4(address)) => GeneralName::IpAddress(OctetString::new(address.octets())?),
            AltName::Address(IpAddr::V6(address)) => GeneralName::IpAddress(OctetString::new(address.octets())?),
            AltName::Email(address) => GeneralName::Rfc822Name(Ia5String::new(address)?),
            AltName::Registered(numbers) => GeneralName::RegisteredId(numbers.parse().map_err(|_| "not an OID")?),
        })
    }
}

/// A certificate before it is signed.
pub(crate) struct Draft<'a> {
    pub organization: &'a str,
    pub unit: Option<&'a str>,
    pub common_name: &'a str,
    pub names: &'a [AltName],
    /// Whether it states that it is for a TLS server. One that states nothing is good for any use.
    pub is_for_server: bool,
    pub from: SystemTime,
    pub until: SystemTime,
}

impl Draft<'_> {
    /// The parts of the subject stand in the order O, OU, CN, which most programs print reversed.
    fn params(&self, key: &Key, random: Random<'_>) -> Outcome<CertificateParams> {
        use rcgen::ExtendedKeyUsagePurpose::{Any, ServerAuth};
        let mut serial = [0; 16];
        random(&mut serial);
        let mut params = CertificateParams::default();
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::OrganizationName, self.organization);
        if let Some(unit) = self.unit {
            params.distinguished_name.push(DnType::OrganizationalUnitName, unit);
        }
        params.distinguished_name.push(DnType::CommonName, self.common_name);
        params.serial_number = Some(serial.to_vec().into());
        params.not_before = (self.from - CLOCK_SKEW).into();
        params.not_after = self.until.into();
        params.key_identifier_method = KeyIdMethod::PreSpecified(key.identifier());
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        if self.is_for_server {
            params.extended_key_usages = vec![Any, ServerAuth];
        }
        // rcgen has no name of the registered type, so the extension is made here.
        if !self.names.is_empty() {
            let names = SubjectAltName(self.names.iter().map(AltName::encoded).collect::<Outcome<_>>()?);
            params.custom_extensions.push(CustomExtension::from_oid_content(&SUBJECT_ALT_NAME, names.to_der()?));
        }
        Ok(params)
    }
}

/// The first of `wanted` that the first certificate in `text` is not for. `None` too if there is no certificate.
pub(crate) fn first_uncovered<'a>(text: &[u8], wanted: &'a [AltName]) -> Option<&'a AltName> {
    let names = first_in(text)?.tbs_certificate().get_extension::<SubjectAltName>().ok()?;
    let names = names.map(|(_, names)| names.0).unwrap_or_default();
    wanted.iter().find(|name| name.encoded().is_ok_and(|name| !names.contains(&name)))
}

/// Whether the first certificate in `text` says that another key signed it than that of the first in `ca`.
pub(crate) fn is_of_another_ca(text: &[u8], ca: &[u8]) -> bool {
    let differs = || {
        let (_, signer) = first_in(text)?.tbs_certificate().get_extension::<AuthorityKeyIdentifier>().ok()??;
        let (_, own) = first_in(ca)?.tbs_certificate().get_extension::<SubjectKeyIdentifier>().ok()??;
        Some(signer.key_identifier? != own.0)
    };
    differs().unwrap_or(false)
}

fn first_in(text: &[u8]) -> Option<Certificate> {
    Certificate::from_der(&pem::certificates(text).next()?).ok()
}
