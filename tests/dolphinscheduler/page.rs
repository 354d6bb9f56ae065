//! The example in `docs/systems/dolphinscheduler.md`, as a newcomer would paste it.

use crate::support::{offprint, root, starter, title, wave};

/// The page's database and ZooKeeper, and the starter.
pub(super) fn example() -> String {
    let page = std::fs::read_to_string(root().join("docs/systems/dolphinscheduler.md")).unwrap();
    let dependencies = page.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    format!("{dependencies}---\n{}", starter("dolphinscheduler"))
}

#[test]
fn the_example_renders_with_no_warning_and_starts_in_order() {
    let run = offprint(&["render", "-n", "dolphinscheduler", "-"], example());
    assert_eq!(run.stderr, "");
    let objects = run.objects();
    let workloads = objects.iter().filter(|it| it["spec"]["template"].is_object() || it["spec"]["metrics"].is_array());
    let waves: Vec<String> = workloads
        .map(|it| format!("{} {}", wave(it), if it["kind"] == "Job" { "Job".to_owned() } else { title(it) }))
        .collect();
    let expected = [
        "0 StatefulSet/postgres",
        "0 StatefulSet/zookeeper",
        "1 Job",
        "2 Deployment/ds-alert-deployment",
        "2 Deployment/ds-api-deployment",
        "2 StatefulSet/ds-master",
        "2 StatefulSet/ds-worker",
        "3 HorizontalPodAutoscaler/ds-worker-hpa",
    ];
    assert_eq!(waves, expected);
}
