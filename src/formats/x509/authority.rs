//! Creates or loads a CA, and signs certificates with it.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::SystemTime;

use rcgen::{
    BasicConstraints, CertificateParams, IsCa, Issuer, KeyIdMethod, KeyUsagePurpose, PublicKeyData, SigningKey,
};
use x509_cert::Certificate;
use x509_cert::der::asn1::{Any, BitString};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{self, KeyUsage, SubjectKeyIdentifier};

use super::{Draft, Key, Outcome, pem};
use crate::formats::Random;

pub(crate) struct Authority {
    /// Its certificate and any that follow it, as they were given.
    pub pem: Vec<u8>,
    pub expiry: SystemTime,
    key: Key,
    /// Its subject, byte for byte.
    name: Any,
    identifier: Option<Vec<u8>>,
}

impl Authority {
    /// The certificate of a new CA, in PEM.
    pub fn self_signed(draft: &Draft<'_>, key: &Key, random: Random<'_>) -> Result<String, String> {
        let mut params = draft.params(key, random).map_err(unsigned)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages.push(KeyUsagePurpose::KeyCertSign);
        params.self_signed(key).map_err(Box::from).and_then(|it| pem::write_certificate(it.der())).map_err(unsigned)
    }

    /// From a Secret's data, which holds the certificate under `public` and its key under `private`.
    pub fn read(
        data: &BTreeMap<String, Vec<u8>>,
        [public, private]: [&str; 2],
        now: SystemTime,
    ) -> Result<Authority, String> {
        let value = |key: &str| data.get(key).ok_or_else(|| format!("there is no `{key}`"));
        let key = Key::from_pem(value(private)?)
            .ok_or_else(|| format!("`{private}` is not an RSA, P-256 or P-384 key in PEM, with no password"))?;
        let (certificate, name) =
            first_certificate(value(public)?).map_err(|_| format!("`{public}` is not a certificate in PEM"))?;
        let fields = certificate.tbs_certificate();
        let constraints = fields.get_extension::<pkix::BasicConstraints>().ok().flatten();
        let usage = fields.get_extension::<KeyUsage>().ok().flatten();
        let expiry = fields.validity().not_after.to_system_time();
        if fields.subject_public_key_info().subject_public_key.raw_bytes() != key.der_bytes() {
            return Err(format!("`{private}` is not the key of `{public}`"));
        } else if !constraints.is_some_and(|(_, it)| it.ca) || usage.is_some_and(|(_, it)| !it.key_cert_sign()) {
            return Err(format!("`{public}` is not that of a CA"));
        } else if expiry <= now {
            return Err(format!("`{public}` has expired"));
        }
        let identifier = fields.get_extension::<SubjectKeyIdentifier>().ok().flatten();
        let identifier = identifier.map(|(_, it)| it.0.as_bytes().to_vec());
        Ok(Authority { pem: value(public)?.clone(), expiry, key, name, identifier })
    }

    /// Its certificates alone, without whatever else was given beside them, such as its key.
    pub fn chain(&self) -> Result<String, String> {
        pem::certificates(&self.pem).map(|der| pem::write_certificate(&der).map_err(unsigned)).collect()
    }

    /// In PEM.
    pub fn issue(&self, draft: &Draft<'_>, key: &Key, random: Random<'_>) -> Result<String, String> {
        let mut params = draft.params(key, random).map_err(unsigned)?;
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages.extend(key.is_rsa().then_some(KeyUsagePurpose::KeyEncipherment));
        params.use_authority_key_identifier_extension = self.identifier.is_some();
        self.sign(&params, key).map_err(unsigned)
    }

    /// A given CA may have a name that rcgen cannot write, such as one with two countries in one part.
    /// So the issuer that it writes is replaced, and the certificate signed again.
    fn sign(&self, params: &CertificateParams, key: &Key) -> Outcome<String> {
        const ISSUER: usize = 3;
        let mut own = CertificateParams::default();
        own.key_identifier_method = KeyIdMethod::PreSpecified(self.identifier.clone().unwrap_or_default());
        let draft = params.signed_by(key, &Issuer::new(own, &self.key))?;
        let [fields, algorithm, _] = parts(draft.der())?;
        let mut fields: Vec<Any> = fields.decode_as()?;
        fields[ISSUER] = self.name.clone();
        let signature = BitString::from_bytes(&self.key.sign(&fields.to_der()?)?)?;
        pem::write_certificate(&[Any::encode_from(&fields)?, algorithm, Any::encode_from(&signature)?].to_der()?)
    }
}

/// The first of a chain, and its subject as it stands there.
fn first_certificate(chain: &[u8]) -> Outcome<(Certificate, Any)> {
    const SUBJECT: usize = 5;
    let der = pem::certificates(chain).next().ok_or("no certificate")?;
    let [fields, ..] = parts(&der)?;
    let subject = fields.decode_as::<Vec<Any>>()?.into_iter().nth(SUBJECT).ok_or("no subject")?;
    Ok((Certificate::from_der(&der)?, subject))
}

/// A certificate's fields, the algorithm that they are signed with, and the signature.
fn parts(der: &[u8]) -> Outcome<[Any; 3]> {
    Ok(Vec::<Any>::from_der(der)?.try_into().map_err(|_| "not a certificate")?)
}

fn unsigned(error: Box<dyn Error>) -> String {
    format!("its certificate could not be made: {error}")
}
