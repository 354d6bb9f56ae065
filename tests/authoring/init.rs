use crate::support::{offprint, render, starter, systems};

#[test]
fn each_starter_is_commented_and_renders_with_no_warning_but_for_secrets() {
    for system in systems() {
        let text = starter(&system);
        assert!(text.starts_with("# "), "{system}");
        assert!(!text.contains("\n  namespace:"), "{system} would ignore `-n`");
        let run = render(&text);
        assert!(run.objects().iter().any(|object| object["spec"]["template"].is_object()), "{system}");
        assert!(run.codes().iter().all(|code| *code == "missing-secret"), "{system}: {}", run.stderr);
    }
}

#[test]
fn an_unknown_system_is_wrong_usage_and_lists_the_known_ones() {
    let run = offprint(&["init", "starrock"], "");
    assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""));
    assert!(systems().iter().all(|system| run.stderr.contains(system)), "{}", run.stderr);
}
