//! A CA, new or given, and the certificates that it signs.

use std::error::Error;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::{Duration, SystemTime};

use rcgen::{
    BasicConstraints, CertificateParams, CustomExtension, DistinguishedName, DnType, IsCa, Issuer, KeyIdMethod,
    KeyUsagePurpose, PublicKeyData, SigningKey,
};
use x509_cert::Certificate;
use x509_cert::der::asn1::{Any, BitString, Ia5String, ObjectIdentifier, OctetString};
use x509_cert::der::pem::{self, LineEnding};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{self, SubjectAltName, SubjectKeyIdentifier};

use super::key::Key;
use crate::model::{Random, SecretData};

const CA_NAME: &str = "Logging Signing CA";
const CA_DAYS: u64 = 5 * 365 + 1;
const LEAF_DAYS: u64 = 2 * 365;
/// A certificate is valid from this long ago, in case a node's clock is behind.
const CLOCK_SKEW: Duration = Duration::from_secs(3600);

const SUBJECT_ALT_NAME: [u64; 4] = [2, 5, 29, 17];
/// The security plugin takes only a certificate with this name for another node.
const NODE_MARK: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.3.4.5.5");

type Outcome<T> = Result<T, Box<dyn Error>>;

pub(super) struct Subject {
    pub common_name: String,
    pub hosts: Vec<String>,
    /// Also for `localhost` and its addresses.
    pub is_local: bool,
    pub is_node: bool,
}

impl Subject {
    pub fn client(common_name: &str) -> Subject {
        Subject { common_name: common_name.to_owned(), hosts: Vec::new(), is_local: false, is_node: false }
    }

    /// rcgen has no name of the mark's type, so the extension is made here.
    fn alternative_names(&self) -> Outcome<Option<CustomExtension>> {
        let mut names = Vec::new();
        for host in self.is_local.then_some("localhost").into_iter().chain(self.hosts.iter().map(String::as_str)) {
            names.push(GeneralName::DnsName(Ia5String::new(host)?));
        }
        if self.is_local {
            names.push(GeneralName::IpAddress(OctetString::new(Ipv4Addr::LOCALHOST.octets())?));
            names.push(GeneralName::IpAddress(OctetString::new(Ipv6Addr::LOCALHOST.octets())?));
        }
        names.extend(self.is_node.then_some(GeneralName::RegisteredId(NODE_MARK)));
        if names.is_empty() {
            return Ok(None);
        }
        Ok(Some(CustomExtension::from_oid_content(&SUBJECT_ALT_NAME, SubjectAltName(names).to_der()?)))
    }
}

pub(super) struct Authority {
    /// Its certificate, as it was given.
    pub pem: Vec<u8>,
    key: Key,
    /// Its subject, byte for byte.
    name: Any,
    identifier: Option<Vec<u8>>,
}

impl Authority {
    /// The data of a new CA's Secret. Only the operator reads `serial`: our serial numbers are random.
    pub fn mint(random: Random<'_>, now: SystemTime) -> Result<SecretData, String> {
        let key = Key::generate(1, random)?.remove(0);
        let mut params = params(CA_NAME, CA_NAME, &key, random, now, CA_DAYS);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages.push(KeyUsagePurpose::KeyCertSign);
        let certificate =
            params.self_signed(&key).map_err(Box::from).and_then(|it| to_pem(it.der())).map_err(unsigned)?;
        let data = [("cert", certificate), ("key", key.to_pem()?), ("serial", "0".to_owned())];
        Ok(data.into_iter().map(|(name, value)| (name.to_owned(), value.into_bytes())).collect())
    }

    pub fn read(data: &SecretData, now: SystemTime) -> Result<Authority, String> {
        let value = |key: &str| data.get(key).ok_or_else(|| format!("there is no `{key}`"));
        let key = Key::from_pem(value("key")?).ok_or("`key` is not an RSA key in PEM, with no password")?;
        let (certificate, name) =
            first_certificate(value("cert")?).map_err(|_| "`cert` is not a certificate in PEM")?;
        let fields = certificate.tbs_certificate();
        let constraints = fields.get_extension::<pkix::BasicConstraints>().ok().flatten();
        if fields.subject_public_key_info().subject_public_key.raw_bytes() != key.der_bytes() {
            return Err("`key` is not the key of `cert`".to_owned());
        } else if !constraints.is_some_and(|(_, constraints)| constraints.ca) {
            return Err("`cert` is not that of a CA".to_owned());
        } else if fields.validity().not_after.to_system_time() <= now {
            return Err("`cert` has expired".to_owned());
        }
        let identifier = fields.get_extension::<SubjectKeyIdentifier>().ok().flatten();
        Ok(Authority {
            pem: value("cert")?.clone(),
            key,
            name,
            identifier: identifier.map(|(_, it)| it.0.as_bytes().to_vec()),
        })
    }

    /// In PEM. It has no extended key usage, since a node is both client and server.
    pub fn issue(&self, subject: &Subject, key: &Key, random: Random<'_>, now: SystemTime) -> Result<String, String> {
        let mut params = params("OpenShift", &subject.common_name, key, random, now, LEAF_DAYS);
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages.push(KeyUsagePurpose::KeyEncipherment);
        params.use_authority_key_identifier_extension = self.identifier.is_some();
        params.custom_extensions.extend(subject.alternative_names().map_err(unsigned)?);
        self.sign(&params, key).map_err(unsigned)
    }

    /// The operator's CA has two countries in one part of its name, which rcgen cannot write. So the
    /// issuer that it writes is replaced, and the certificate signed again.
    fn sign(&self, params: &CertificateParams, key: &Key) -> Outcome<String> {
        const ISSUER: usize = 3;
        let mut own = CertificateParams::default();
        own.key_identifier_method = KeyIdMethod::PreSpecified(self.identifier.clone().unwrap_or_default());
        let draft = params.signed_by(key, &Issuer::new(own, &self.key))?;
        let [fields, algorithm, _] = parts(draft.der())?;
        let mut fields: Vec<Any> = fields.decode_as()?;
        fields[ISSUER] = self.name.clone();
        let signature = BitString::from_bytes(&self.key.sign(&fields.to_der()?)?)?;
        to_pem(&[Any::encode_from(&fields)?, algorithm, Any::encode_from(&signature)?].to_der()?)
    }
}

/// The security plugin maps roles by `CN=…,OU=…,O=Logging`, which is this order reversed.
fn params(
    unit: &str,
    common_name: &str,
    key: &Key,
    random: Random<'_>,
    now: SystemTime,
    days: u64,
) -> CertificateParams {
    let mut serial = [0; 16];
    random(&mut serial);
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::OrganizationName, "Logging");
    params.distinguished_name.push(DnType::OrganizationalUnitName, unit);
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.serial_number = Some(serial.to_vec().into());
    params.not_before = (now - CLOCK_SKEW).into();
    params.not_after = (now + Duration::from_secs(days * 24 * 3600)).into();
    params.key_identifier_method = KeyIdMethod::PreSpecified(key.identifier());
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params
}

/// The first of a chain, and its subject as it stands there.
fn first_certificate(chain: &[u8]) -> Outcome<(Certificate, Any)> {
    const END: &str = "-----END CERTIFICATE-----";
    const SUBJECT: usize = 5;
    let first = std::str::from_utf8(chain)?.split_inclusive(END).next().unwrap_or_default();
    let (_, der) = pem::decode_vec(first.trim().as_bytes())?;
    let [fields, ..] = parts(&der)?;
    let subject = fields.decode_as::<Vec<Any>>()?.into_iter().nth(SUBJECT).ok_or("no subject")?;
    Ok((Certificate::from_der(&der)?, subject))
}

/// A certificate's fields, the algorithm that they are signed with, and the signature.
fn parts(der: &[u8]) -> Outcome<[Any; 3]> {
    Ok(Vec::<Any>::from_der(der)?.try_into().map_err(|_| "not a certificate")?)
}

fn to_pem(der: &[u8]) -> Outcome<String> {
    Ok(pem::encode_string("CERTIFICATE", LineEnding::LF, der)?)
}

fn unsigned(error: Box<dyn Error>) -> String {
    format!("its certificate could not be made: {error}")
}
