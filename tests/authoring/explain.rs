use crate::support::{documents, offprint, starter, systems};

fn explain(topic: &str) -> String {
    offprint(&["explain", topic], "").success().to_owned()
}

/// The kinds, the annotations and the codes.
fn index() -> [Vec<String>; 3] {
    let run = offprint(&["explain"], "");
    let parts: [&str; 3] = run.success().split("\n\n").collect::<Vec<_>>().try_into().unwrap();
    parts.map(|part| part.lines().skip(1).map(|line| line.trim().to_owned()).collect())
}

#[test]
fn a_field_has_its_type_its_description_and_its_fields() {
    let expected = "\
StarRocksCluster.spec.starRocksFeSpec.secrets: list of object

  Secrets to mount.

Fields:
  mountPath: string, required
      Where the container sees it.
  name: string, required
      Its name, with no dot in it.
  subPath: string
      One key to mount as a file, in place of the whole as a folder.
";
    assert_eq!(explain("StarRocksCluster.spec.starRocksFeSpec.secrets"), expected);
    assert_eq!(explain("starrockscluster.starRocksFeSpec.secrets[0]"), expected);
    for (path, expected) in [
        ("starRocksCnSpec.autoScalingPolicy.version", "Values: v2, v2beta2, v1\n"),
        ("starRocksFeSpec.requests", ": map of string or number\n"),
        ("starRocksFeSpec.sidecars.ports", "  containerPort: integer, required\n"),
    ] {
        let text = explain(&format!("StarRocksCluster.spec.{path}"));
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn each_kind_describes_every_field_of_its_spec() {
    let [kinds, ..] = index();
    for kind in kinds.iter().filter(|kind| *kind != "Project") {
        assert!(explain(kind).contains("  spec: object"), "{kind}");
        let spec = explain(&format!("{kind}.spec"));
        let fields = spec.split_once("Fields:\n").unwrap().1;
        let mut lines = fields.lines().peekable();
        while let Some(line) = lines.next() {
            let is_text = |line: &&str| line.starts_with("      ");
            assert!(is_text(&line) || lines.peek().is_some_and(is_text), "{kind}: {line}");
        }
    }
    for system in systems() {
        assert!(
            documents(&starter(&system)).iter().any(|it| kinds.iter().any(|kind| it["kind"] == **kind)),
            "{system}"
        );
    }
}

#[test]
fn each_code_is_explained_with_steps_and_has_a_heading_in_the_manual() {
    let page = std::fs::read_to_string(crate::support::root().join("docs/reference/codes.md")).unwrap();
    let [.., codes] = index();
    assert!(codes.len() > 40);
    for code in codes {
        let text = explain(&code);
        let [heading, _meaning, steps] = Vec::from_iter(text.split("\n\n"))[..] else { panic!("{text}") };
        let class = heading.strip_prefix(&format!("{code}: ")).unwrap();
        assert!(steps.starts_with("  1. "), "{text}");
        assert!(page.contains(&format!("\n### {code}\n\nClass: {class}.")), "{code}");
    }
}

#[test]
fn each_annotation_is_explained() {
    let [kinds, annotations, _] = index();
    assert!(kinds.contains(&"Render".to_owned()) && annotations.len() > 12);
    for name in annotations {
        let text = explain(&name);
        assert!(text.split_once("\n\n").unwrap().1.len() > 20, "{text}");
    }
    let patches = "offprint.dev/patches: annotation on a custom resource\n\n  Changes the objects that";
    assert!(explain("offprint.dev/patches").starts_with(patches));
    let text = explain("offprint.dev/schema-repository");
    assert!(text.contains("annotation on DSMaster\n") && text.contains("upgrade-schema.sh"), "{text}");
}

#[test]
fn a_slip_is_wrong_usage_and_gets_a_suggestion() {
    for (topic, expected) in [
        ("StarRockCluster", "did you mean `StarRocksCluster`?"),
        ("mising-secret", "did you mean `missing-secret`?"),
        ("StarRocksCluster.spec.starRocksFeSpec.replcas", "did you mean `replicas`?"),
        ("StarRocksCluster.spec.starRocksFeSpec.replicas.x", "it is `integer`"),
        ("StarRocksCluster.metdata", "did you mean `metadata`?"),
        ("offprint.dev/pathces", "did you mean `offprint.dev/patches`?"),
        ("", "neither a kind nor a code"),
    ] {
        let run = offprint(&["explain", topic], "");
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""), "{topic}");
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
}
