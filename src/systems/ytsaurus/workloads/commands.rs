//! Writes the short shell commands of init containers, sidecars and hooks.
//!
//! None holds `${`, which Flux would take for a variable of its own.

use crate::formats::shell;
use crate::k8s::pod::unexpanded;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::spec::Location;

pub(super) const SHARED_BINARIES: &str = "/shared-binaries";

/// One word for the shell, which gets its command from the kubelet.
fn word(text: &str) -> String {
    unexpanded(&shell::word(text))
}

pub(super) fn make_folders(locations: &[Location]) -> String {
    if locations.is_empty() {
        return "true".to_owned();
    }
    locations.iter().fold("mkdir -p --".to_owned(), |command, location| command + " " + &word(&location.path))
}

/// Copies `folder/file` into the pod's own config folder, with its placeholders filled in.
pub(super) fn fill_config(folder: &str, file: &str) -> String {
    const SED: &str = r#"sed \
  -e "s/{K8S_POD_NAME}/$K8S_POD_NAME/g" \
  -e "s/{K8S_POD_NAMESPACE}/$K8S_POD_NAMESPACE/g" \
  -e "s/{K8S_NODE_NAME}/$K8S_NODE_NAME/g" \
  -e "s/{POD_FQDN}/$(hostname -f || uname -n)/g" \
  -e "s/{POD_SHORT_HOSTNAME}/$(uname -n | cut -d. -f1)/g" \
"#;
    format!("{SED}  {} > {}", word(&format!("{folder}/{file}")), word(&format!("{}/{file}", paths::CONFIG)))
}

/// A sidecar that may not write the copy starts from the one that the init container made.
pub(super) fn timbertruck(file: &str) -> String {
    let config = word(&format!("{}/{file}", paths::CONFIG));
    format!("{}\nexec /usr/bin/timbertruck_os -config {config}", fill_config(paths::TIMBERTRUCK_CONFIG, file))
}

/// Gives the uploader the master's binary. That is large, so the hook returns at once and the copy goes on.
pub(super) fn share_binary() -> String {
    format!(
        "(trap '' HUP; cd {SHARED_BINARIES} && rm -f ytserver-all ytserver-master &&\n  \
         cp /usr/bin/ytserver-all . && ln ytserver-all ytserver-master) </dev/null >/dev/null 2>&1 &"
    )
}
