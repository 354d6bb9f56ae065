//! Reads a `console` block, and compares what it shows with what was printed.

pub struct Exchange {
    /// How many lines of the block come before it.
    pub offset: usize,
    pub command: String,
    pub shown: String,
}

pub fn exchanges(block: &str) -> Vec<Exchange> {
    let mut found: Vec<Exchange> = Vec::new();
    for (offset, line) in block.lines().enumerate() {
        match (found.last_mut(), line.strip_prefix("$ ")) {
            (Some(last), _) if is_unfinished(&last.command) => last.command.extend(["\n", line]),
            (_, Some(command)) => found.push(Exchange { offset, command: command.to_owned(), shown: String::new() }),
            (Some(last), None) => last.shown.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    found
}

fn is_unfinished(command: &str) -> bool {
    let is_in_document = command.contains("<<") && command.contains("EOF") && !command.ends_with("\nEOF");
    is_in_document || ["\\", "|", "&&"].iter().any(|end| command.ends_with(end))
}

/// `...` matches anything, and spaces at the end of a line do not count.
pub fn matches(shown: &str, printed: &str) -> bool {
    let tidy = |text: &str| text.trim_matches('\n').lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (shown, printed) = (tidy(shown), tidy(printed));
    // The indent of a `...` that has a line to itself is only for the eye.
    let shown = shown.lines().map(|line| if line.trim() == "..." { "..." } else { line }).collect::<Vec<_>>();
    let shown = shown.join("\n");
    let parts: Vec<&str> = shown.split("...").map(|part| part.trim_matches('\n')).collect();
    let [first, middle @ .., last] = &parts[..] else { return shown == printed };
    let rest = printed.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

#[test]
fn only_dots_match_anything() {
    for shown in ["a 1\nb\nc\n", "a ...\nb\nc", "...\nc", "a 1\n  ...\nb\n...", "..."] {
        assert!(matches(shown, "a 1\nb \nc\n"), "{shown}");
    }
    for shown in ["", "a 1\nb", "b\n...", "...\nb", "...\nc\n...\nb\n...", "a 1\nb\nc\n...\nc"] {
        assert!(!matches(shown, "a 1\nb \nc\n"), "{shown}");
    }
}

#[test]
fn a_command_may_take_several_lines() {
    let found = exchanges("$ a \\\n  b |\n  c\nout\n$ cat <<EOF\n$ x\nEOF\n$ d\n");
    let found: Vec<(&str, &str)> = found.iter().map(|it| (&*it.command, &*it.shown)).collect();
    assert_eq!(found, [("a \\\n  b |\n  c", "out\n"), ("cat <<EOF\n$ x\nEOF", ""), ("d", "")]);
}
