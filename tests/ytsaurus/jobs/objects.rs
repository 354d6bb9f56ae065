//! What can be seen without running a Job: its Secret, its step, and when it runs again.

use base64::Engine as _;
use serde_json::Value as Json;

use super::{CLUSTER, Install, is_init_job, short_name, values, without_sidecars};
use crate::minted::mint;
use crate::support::{self, edited, offprint, render, title};

#[test]
fn tokens_have_the_operators_form_and_never_repeat() {
    let secrets = [mint(CLUSTER, &[]).objects(), mint(CLUSTER, &[]).objects()].concat();
    let mut tokens = std::collections::BTreeSet::new();
    for secret in &secrets {
        let data = values(secret);
        let random = data["YT_TOKEN"].strip_prefix("ytct-ytop-").unwrap();
        assert_eq!(base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(random).unwrap().len(), 30);
        assert!(tokens.insert(random.to_owned()));
        assert_eq!(secret["metadata"]["annotations"]["argocd.argoproj.io/sync-options"], "Prune=false,Delete=false");
        if title(secret) == "Secret/yt-ui-secret" {
            let json: Json = serde_json::from_str(&data["yt-interface-secret.json"]).unwrap();
            assert_eq!(json["oauthToken"], data["YT_TOKEN"]);
        }
    }
    assert_eq!(tokens.len(), 2 * 11);
}

#[test]
fn render_warns_each_resource_of_its_tokens_until_they_are_given() {
    let bare = render(CLUSTER);
    assert_eq!(bare.codes(), ["missing-secret"; 3], "{}", bare.stderr);
    assert_eq!(bare.stderr.matches("run `offprint secrets`").count(), 3);
    assert!(bare.stderr.contains("needs 9 Secrets"), "{}", bare.stderr);

    let whole = format!("{CLUSTER}{}", mint(CLUSTER, &[]).success());
    assert_eq!(render(&whole).stderr, "");
    let again = mint(&whole, &[]);
    assert_eq!(again.success(), "");
    assert!(again.stderr.starts_with("nothing to mint"), "{}", again.stderr);
}

#[test]
fn only_the_tokens_that_the_input_lacks_are_minted() {
    let given = "---\n{apiVersion: v1, kind: Secret, metadata: {name: yt-scheduler-secret}, stringData: {YT_TOKEN: t}}
---\n{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: yt-ui-secret}}
---\n{apiVersion: v1, kind: Secret, metadata: {name: yt-queue-agent-secret, namespace: elsewhere}}";
    let minted = |input: &str| mint(input, &[]).objects().iter().map(title).collect::<Vec<_>>();
    let mut expected = minted(CLUSTER);
    expected.retain(|name| !["Secret/yt-scheduler-secret", "Secret/yt-ui-secret"].contains(&name.as_str()));
    assert_eq!(minted(&format!("{CLUSTER}{given}")), expected);
    assert_eq!(expected.len(), 9);
}

#[test]
fn nothing_is_minted_for_bad_input_or_a_token_to_renew() {
    assert!(mint(&edited(CLUSTER, "schedulers:", "shedulers:"), &[]).refusal().contains("error[unknown-field]"));
    for (name, words) in [("yt-ui-secret", "cannot be renewed"), ("other", "generates no Secret")] {
        assert!(offprint(&["secrets", "--renew", name, "-"], CLUSTER).refusal().contains(words));
    }
}

#[test]
fn each_job_comes_after_what_it_needs_and_before_what_needs_it() {
    let install = Install::of(&without_sidecars());
    let wave = |name: &str| {
        support::wave(if name.starts_with(char::is_uppercase) { install.object(name) } else { install.job(name) })
    };
    let chains: [&[&str]; 9] = [
        &["master/default", "StatefulSet/tnd", "tablet-node/bundles"],
        &["master/default", "ui/default", "Deployment/ytsaurus-ui-deployment"],
        &["master/default", "yql-agent/yql-agent-environment", "StatefulSet/yqla", "client/cypress-patch"],
        &["scheduler/user", "tablet-node/bundles", "scheduler/op-archive"],
        &[
            "StatefulSet/hp",
            "query-tracker/qt-state",
            "StatefulSet/qt",
            "spyt-spark/user",
            "spyt-spark/spyt-environment",
        ],
        &["tablet-node/bundles", "queue-agent/qa-state", "StatefulSet/qa"],
        &["tablet-node/bundles", "query-tracker/qt-state", "client/cypress-patch"],
        &["strawberry-controller/user", "strawberry-controller/cluster", "Deployment/strawberry-controller"],
        &["Deployment/strawberry-controller", "chyt-stable/user", "chyt-stable/release", "chyt-stable/ch-public"],
    ];
    for chain in chains {
        assert!(chain.is_sorted_by(|before, after| wave(before) < wave(after)), "{chain:?}");
    }
}

#[test]
fn a_change_runs_only_the_jobs_that_it_concerns() {
    let whole = format!("{CLUSTER}{}", mint(CLUSTER, &[]).success());
    let jobs = |input: &str| render(input).objects().into_iter().filter(is_init_job);
    let before: Vec<String> = jobs(&whole).map(|job| title(&job)).collect();
    for (from, to, expected) in [
        ("medium: ssd", "medium: nvme", &["master/default"][..]),
        ("tabletCellCount: 2", "tabletCellCount: 3", &["tablet-node/bundles"]),
        ("value = 5", "value = 6", &["client/cypress-patch"]),
        ("chyt:2.17", "chyt:2.18", &["chyt-stable/release", "chyt-stable/ch-public"]),
        ("queueAgents: {instanceCount: 1}", "queueAgents: {instanceCount: 2}", &["queue-agent/qa-state"]),
        ("httpProxies: [{instanceCount: 1}]", "httpProxies: [{instanceCount: 2}]", &[]),
    ] {
        let new = jobs(&edited(&whole, from, to)).filter(|job| !before.contains(&title(job)));
        assert_eq!(new.map(|job| short_name(&job)).collect::<Vec<_>>(), expected, "{to}");
    }
}

#[test]
fn with_long_names_an_engine_still_finds_the_cluster() {
    let install = Install::of(&edited(CLUSTER, "  uiImage:", "  useShortNames: false\n  uiImage:"));
    let client = |job| install.files_of(install.job(job)).find(|(name, _)| *name == "client.yson").unwrap().1;
    assert_eq!(client("chyt-stable/user"), client("master/default"));
    assert_eq!(client("spyt-spark/user"), client("master/default"));
    for service in ["http-proxies-lb-main", "strawberry"] {
        install.object(&format!("Service/{service}"));
        assert!(install.script("chyt-stable/ch-public").contains(&format!("={service}.default.svc")));
    }
}

#[test]
fn what_would_silently_not_happen_draws_a_warning() {
    let whole = format!("{CLUSTER}{}", mint(CLUSTER, &[]).success());
    for (from, to, code) in [
        (", token: battery-staple", "", "missing-key"),
        ("adminCredentials: {name: admin}", "adminCredentials: {name: other}", "missing-secret"),
        ("  strawberry: {image: example.com/strawberry:1, logToStderr: true}\n", "", "no-effect"),
    ] {
        let outcome = render(edited(&whole, from, to));
        assert_eq!((outcome.status, outcome.codes()), (Some(0), vec![code]), "{}", outcome.stderr);
    }
}
