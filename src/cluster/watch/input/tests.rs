//! Checks which versions of the input are taken, and when.

use super::*;

fn maps(names: &[&str]) -> String {
    let map =
        |name| format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  a: b\n  c: de\n");
    names.iter().map(map).collect()
}

struct Bench {
    follower: Follower,
    now: Instant,
}

/// Name, inode and text.
type Files<'a> = [(&'a str, u64, &'a str)];

impl Bench {
    /// With `a.yaml`, inode 1, as its last good version.
    fn after(text: &str, requires_end_marker: bool) -> Bench {
        let mut bench = Bench { follower: Follower::new(requires_end_marker), now: Instant::now() };
        assert!(matches!(bench.settle(&[("a.yaml", 1, text)])[..], [Ok(_)]));
        bench
    }

    /// For each version, its number of objects or its first error's code.
    fn poll(&mut self, files: &Files<'_>, times: usize) -> Vec<Result<usize, &'static str>> {
        let file = |&(name, inode, text): &(&str, u64, &str)| File {
            source: Source { in_folder: true, ..Source::new(name, text) },
            identity: (name.into(), inode),
        };
        let versions = (0..times).filter_map(|_| {
            self.now += POLL;
            self.follower.take(Ok((files.iter().map(file).collect(), Options::default())), self.now)
        });
        versions.map(|version| version.map(|it| it.items.len()).map_err(|errors| errors[0].code)).collect()
    }

    fn settle(&mut self, files: &Files<'_>) -> Vec<Result<usize, &'static str>> {
        self.poll(files, 20)
    }
}

#[test]
fn a_file_that_is_cut_off_in_place_is_never_taken() {
    let whole = maps(&["one", "two"]);
    for length in 0..whole.len() {
        let mut bench = Bench::after(&whole, false);
        assert!(matches!(bench.settle(&[("a.yaml", 1, &whole[..length])])[..], [Err(_)]), "{}", &whole[..length]);
        assert_eq!(bench.settle(&[("a.yaml", 1, &whole)]), [Ok(2)]);
    }
}

#[test]
fn a_shorter_file_is_taken_if_it_is_marked_as_whole_or_replaces_the_old_one() {
    let (whole, short) = (maps(&["one", "two"]), maps(&["one"]));
    for (inode, text) in [(1, short.clone() + "...\n"), (2, short.clone())] {
        let mut bench = Bench::after(&whole, false);
        assert_eq!(bench.settle(&[("a.yaml", 1, &short)]), [Err("unfinished-file")]);
        assert_eq!(bench.settle(&[("a.yaml", inode, &text)]), [Ok(1)]);
    }
}

#[test]
fn a_new_file_is_held_if_it_stops_mid_line_or_was_seen_to_grow() {
    let whole = maps(&["one", "two"]);
    let mut bench = Bench::after(&whole, false);
    assert_eq!(bench.settle(&[("a.yaml", 2, &whole[..whole.len() - 2])]), [Err("unfinished-file")]);
    assert_eq!(bench.poll(&[("a.yaml", 3, "")], 1), []);
    assert_eq!(bench.settle(&[("a.yaml", 3, &maps(&["one"]))]), [Err("unfinished-file")]);
}

#[test]
fn a_file_that_is_gone_for_a_moment_prunes_nothing_and_an_empty_one_never_does() {
    let (a, b) = (maps(&["one"]), maps(&["two"]));
    let mut bench = Bench::after(&a, false);
    assert_eq!(bench.poll(&[("a.yaml", 1, &a), ("b.yaml", 2, &b)], 3), [Ok(2)]);
    assert_eq!(bench.poll(&[("a.yaml", 1, &a)], 5), []);
    assert_eq!(bench.settle(&[("a.yaml", 3, &a), ("b.yaml", 4, &b)]), []);
    assert_eq!(bench.settle(&[("a.yaml", 3, &a), ("b.yaml", 5, "")]), [Err("empty-file")]);
    assert_eq!(bench.poll(&[("a.yaml", 3, &a)], 6), [Ok(1)]);
}

#[test]
fn the_end_marker_can_be_required_of_files_that_were_never_seen() {
    let (a, b) = (maps(&["one"]) + "...\n", maps(&["two"]));
    let mut bench = Bench::after(&a, true);
    assert_eq!(bench.settle(&[("a.yaml", 1, &a), ("b.yaml", 2, &b)]), [Err("unfinished-file")]);
    assert_eq!(bench.settle(&[("a.yaml", 1, &a), ("b.yaml", 2, &(b + "...\n"))]), [Ok(2)]);
}
