//! ArangoDB: its kinds, its profiles and its Secrets.

mod deployment;
mod profiles;
mod refused;
mod scheduler;
mod secrets;
