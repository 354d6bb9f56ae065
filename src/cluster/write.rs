//! An object to a server-side apply of it, and the server's refusal to an error that quotes no secret.

use http::Method;
use kube::core::Status;
use kube::core::response::StatusCause;
use serde_json::{Value, json};

use super::connection::{Answer, Request, not_kubernetes};
use super::desired::{Wanted, put};
use super::error::{conflicts, said_of};
use super::live::LiveObject;
use super::redact::Redactor;
use super::{Connection, Desired, Error, Id};

pub(crate) const MANAGER: &str = "offprint";

#[derive(Clone, Copy)]
pub(super) struct Manner<'a> {
    pub manager: &'a str,
    pub dry_run: bool,
    pub force: bool,
    /// The fields to take from another manager even without `force`.
    pub takes: &'a [&'a str],
}

impl Manner<'_> {
    pub const PLAIN: Manner<'static> = Manner { manager: MANAGER, dry_run: false, force: false, takes: &[] };

    /// The server takes what a manager created, such as a minted Secret, for another's than what it applies.
    fn may_take(self, conflict: &StatusCause) -> bool {
        self.takes.contains(&conflict.field.as_str())
            || conflict.message.starts_with(&format!("conflict with \"{}\" ", self.manager))
    }

    fn query(self) -> String {
        format!(
            "?fieldManager={}&fieldValidation=Strict{}",
            self.manager,
            if self.dry_run { "&dryRun=All" } else { "" }
        )
    }
}

impl Connection {
    pub(super) async fn apply(&self, id: &Id, object: &Value, manner: Manner<'_>) -> Result<Answer, Error> {
        let path = self.served(id, object).await?.path_of(id) + &manner.query();
        let request = |force: bool| Request {
            content_type: "application/apply-patch+yaml",
            ..Request { body: as_yaml(object), method: Method::PATCH, ..Request::get(format!("{path}&force={force}")) }
        };
        let answer = self.send(&request(manner.force)).await?;
        let disputed = answer.as_ref().err().map(|status| conflicts(status)).unwrap_or_default();
        if !disputed.is_empty() && disputed.iter().all(|conflict| manner.may_take(conflict)) {
            return self.send(&request(true)).await;
        }
        Ok(answer)
    }

    /// Unlike an apply, it never changes what exists.
    pub(super) async fn create(&self, id: &Id, object: &Value, manner: Manner<'_>) -> Result<Answer, Error> {
        let path = self.served(id, object).await?.path(&id.namespace) + &manner.query();
        self.send(&Request::with(Method::POST, path, object)).await
    }

    async fn served(&self, id: &Id, object: &Value) -> Result<super::discovery::Served, Error> {
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        self.resource_in(api_version, &id.kind).await?.ok_or_else(|| Error::unserved(api_version, &id.kind))
    }
}

/// JSON is YAML, but for a few characters that YAML refuses or takes for a line's end.
fn as_yaml(object: &Value) -> Vec<u8> {
    let mut out = String::new();
    for character in object.to_string().chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                out += &format!("\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out.into_bytes()
}

/// The object as the server now has it.
pub(super) fn accepted(answer: Answer, wanted: &Wanted, desired: &Desired) -> Result<LiveObject, Error> {
    let body = answer.map_err(|status| refusal(&status, wanted, desired))?;
    serde_json::from_str(&body).map(LiveObject::from_json).map_err(|_| not_kubernetes())
}

pub(super) fn refusal(status: &Status, wanted: &Wanted, desired: &Desired) -> Error {
    let why = Redactor::new(desired, &wanted.id, [wanted.json()]).hide_known(&said_of(&wanted.id, status));
    Error::answered(&format!("apply {}", wanted.id), status, &why)
}

/// An object that sets one field of a workload, for a manager that is to hold only that.
pub(super) fn only(wanted: &Wanted, keys: &[&str], value: Value) -> Value {
    let metadata = json!({"name": wanted.id.name.as_str(), "namespace": wanted.id.namespace.as_str()});
    let mut object = json!({"apiVersion": wanted.api_version, "kind": wanted.id.kind.as_str(), "metadata": metadata});
    put(&mut object, keys, value);
    object
}
