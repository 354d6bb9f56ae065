//! Turns the custom resources of Kubernetes operators into the plain objects that the operator would
//! create. It needs no cluster, and the same input always gives the same bytes.
//!
//! ```
//! let spec = "
//! apiVersion: starrocks.com/v1
//! kind: StarRocksCluster
//! metadata: {name: main}
//! spec:
//!   starRocksFeSpec:
//!     image: starrocks/fe-ubuntu:3.5.7
//!     storageVolumes: [{name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 10Gi}]
//! ";
//! let mut options = offprint::Options::default();
//! options.namespace = "olap".into();
//!
//! let rendered = offprint::render([offprint::Source::new("cluster.yaml", spec)], &options)?;
//! assert!(rendered.to_yaml().contains("name: main-fe\n  namespace: olap"));
//! assert!(rendered.warnings().is_empty());
//! # Ok::<(), offprint::Refused>(())
//! ```

#![warn(missing_docs)]

// In the order that data flows: a module imports only those before it.
mod diagnostic;

mod k8s;

mod formats;

mod input;

mod model;

mod systems;

mod checks;

mod secrets;

mod render;

mod output;

mod diff;

mod api;

#[cfg(feature = "cluster")]
mod cluster;

mod cli;

#[cfg(test)]
mod every_field;

#[cfg(any(fuzzing, test))]
pub mod fuzzing;

pub use api::{Refused, Rendered, render};
#[doc(hidden)]
pub use cli::run as run_command_line;
pub use diagnostic::{Diagnostic, Location, Severity};
pub use input::Source;
pub use model::Options;
