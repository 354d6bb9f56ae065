//! Warns of what the operator would have mended in the Secrets that the input has.

use super::super::codes::STALE_SECRET;
use super::{KEYFILE, Keyfile, Stated, TOKEN, Wanted, keyfiles, tokens};
use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::formats::x509::{AltName, first_uncovered, is_of_another_ca};
use crate::input::{Data, Store};
use crate::model::Context;

pub(super) fn secret<'a>(cx: &Context<'a, '_>, namespace: &str, name: &str) -> Option<Data<'a>> {
    cx.input.data(Store::Secret, namespace, name)
}

pub(super) fn check(cx: &mut Context<'_, '_>, wanted: &Wanted<'_>, all: &[Stated]) {
    let namespace = wanted.metadata.namespace.as_deref().unwrap_or_default();
    let mut problems: Vec<Problem> = all.iter().filter_map(|stated| lacks_key(cx, stated)).collect();
    let readable = |name: &str, key: &str| secret(cx, namespace, name).filter(Data::is_readable)?.values.remove(key);

    if let Some((auth, jwt)) = wanted.auth.as_ref().and_then(|auth| Some((auth, readable(&auth.jwt.name, TOKEN)?))) {
        let source = quoted(&auth.jwt.name);
        if readable(&auth.folder, TOKEN).is_some_and(|copy| copy.trim_ascii() != jwt.trim_ascii()) {
            problems.push(stale(
                &auth.folder,
                auth.jwt.origin,
                &format!("does not hold the JWT secret that is in {source}"),
            ));
        }
        if let Some(token) = &auth.exporter_token
            && readable(&token.name, TOKEN).is_some_and(|token| tokens::is_signed_by_another(&token, &jwt))
        {
            problems.push(stale(&token.name, token.origin, &format!("was not signed with {source}")));
        }
    }
    if let Some(tls) = &wanted.tls {
        let ca = readable(&tls.ca.name, keyfiles::CA_KEYS[0]).unwrap_or_default();
        for Keyfile { secret, names } in &tls.keyfiles {
            let Some(text) = readable(&secret.name, KEYFILE) else { continue };
            let fault = match first_uncovered(&text, &keyfiles::alt_names(names)) {
                Some(AltName::Host(name) | AltName::Email(name)) => format!("is not valid for {}", quoted(name)),
                Some(AltName::Address(address)) => format!("is not valid for `{address}`"),
                _ if is_of_another_ca(&text, &ca) => format!("was not signed by {}", quoted(&tls.ca.name)),
                _ => continue,
            };
            problems.push(stale(&secret.name, secret.origin, &fault));
        }
    }
    problems.into_iter().for_each(|problem| cx.add(problem));
}

/// A Secret with no keys at all is one that a controller fills in.
fn lacks_key(cx: &Context<'_, '_>, Stated { role, key, secret: needed }: &Stated) -> Option<Problem> {
    let given = secret(cx, needed.namespace(), needed.name())?;
    (!given.values.is_empty() && !given.values.contains_key(key)).then(|| {
        let message = format!("the Secret {} is {role}, and has no key `{key}`", quoted(needed.name()));
        let hint = "add the key, or leave the Secret out and run `offprint secrets`";
        Problem::new(codes::MISSING_KEY, given.document.name_span(), message, hint)
    })
}

fn stale(name: &str, at: Span, fault: &str) -> Problem {
    let hint = format!("replace it with the output of `offprint secrets --renew {name}`");
    Problem::new(STALE_SECRET, at, format!("the Secret {} {fault}", quoted(name)), hint)
}
