//! The three formats, as the user sees them.

use std::process::Command;

use super::{diff, with};
use crate::support::{fixture, root, run, without_procedures};

const EDITS: &str = "= INFO => = WARN && 1.5Ti => 2Ti && replicas: 3 => replicas: 2 && cpu: 0.5 => cpu: 1 && \
                       starRocksFeProxySpec:\n    replicas: 2\n => \n";

#[test]
fn each_format_is_as_recorded() {
    let old = fixture("starrocks/complete");
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots/diff"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for format in ["text", "markdown", "json"] {
        let run = diff(&old, &with(&old, EDITS), &["--format", format]);
        settings.bind(|| insta::assert_snapshot!(format, run.success()));
    }
}

#[test]
fn the_users_text_stays_text() {
    let old = fixture("starrocks/complete");
    let new = with(
        &old,
        "sys_log_level = INFO => sys_log_level = INFO\n    ```</details>@team = 1 && storageClassName: ssd => storageClassName: emptyDir &&     replicas: 2 =>     annotations: {a: \"\\e[31m\\n# b\"}",
    );
    assert!(!diff(&old, &new, &[]).success().contains('\u{1b}'));
    let markdown = diff(&old, &new, &["--format", "markdown"]);
    let lines: Vec<&str> = markdown.success().lines().filter(|line| line.contains("@team")).collect();
    let change = "fe.conf: ```</details>@team added: 1";
    assert_eq!(lines, [format!("   - ```` {change} ````"), format!("    {change}")]);
    assert!(markdown.stdout.contains("\n````diff\n") && !markdown.stdout.contains("\n# b"));
}

#[test]
fn markdown_is_cut_to_fit_and_keeps_every_danger() {
    let one = without_procedures(&fixture("starrocks/minimal"));
    for (count, is_spelt_out) in [(120, true), (600, false)] {
        let old: String =
            (0..count).map(|index| format!("---\n{}", one.replace("name: demo", &format!("name: c{index}")))).collect();
        let run = diff(&old, &with(&old, "3.5.7 =>> 3.5.8 && replicas: 3 =>> replicas: 2"), &["--format", "markdown"]);
        let text = run.success();
        assert!(text.chars().count() <= 65_536 && text.contains("*Cut to fit"), "{}", text.len());
        assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
        assert_eq!(text.contains("it scales down from 3 to 2"), is_spelt_out);
        for (code, role) in [("starrocks-fewer-be", "be"), ("starrocks-fewer-fe", "fe")] {
            let section = text.split(code).nth(1).unwrap().split("\n### ").next().unwrap();
            assert!((0..count).all(|index| section.contains(&format!("/c{index}-{role}`"))), "{code} of {count}");
        }
    }
}

#[test]
#[ignore = "needs `script`, for a terminal"]
fn text_is_in_colour_on_a_terminal_unless_told_otherwise() {
    let command = format!(
        "{} diff fixtures/starrocks/minimal.yaml fixtures/starrocks/complete.yaml",
        env!("CARGO_BIN_EXE_offprint")
    );
    let is_coloured = |no_color: &str| {
        let mut script = Command::new("script");
        run(script.current_dir(root()).env("NO_COLOR", no_color).args(["-qec", &command, "/dev/null"]), "")
            .success()
            .contains('\u{1b}')
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
}

#[test]
fn a_side_that_does_not_render_is_named() {
    let good = fixture("starrocks/minimal");
    let bad = with(&good, "replicas => replcas");
    for (old, new, named) in [(&bad, &good, [true, false]), (&good, &bad, [false, true]), (&bad, &bad, [true, true])] {
        let run = diff(old, new, &["--fail-on", "change"]);
        assert_eq!(
            ["the old side (old.yaml)", "the new side (new.yaml)"].map(|side| run.refusal().contains(side)),
            named
        );
    }
    for arguments in
        [&["diff", "a"][..], &["diff", "a", "b", "c"], &["diff", "-", "-"], &["diff", "--base", "HEAD", "-"]]
    {
        assert_eq!(crate::support::offprint(arguments, "").status, Some(2), "{arguments:?}");
    }
}
