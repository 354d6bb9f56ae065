use std::collections::BTreeSet;

use crate::support::{fixture, offprint, render, starter, systems};

#[test]
fn it_lists_generated_and_passed_images_each_once() {
    let input = fixture("starrocks/minimal")
        + "  starRocksFeProxySpec: {}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, annotations: {image: not-one}}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          initContainers: [{name: a, image: 'busybox:1'}]
          containers: [{name: b, image: 'busybox:1'}, {name: c, image: 'example.com/backup:2'}]
          volumes: [{name: v, image: {reference: 'example.com/data:3'}}]
";
    let expected = "busybox:1\nexample.com/backup:2\nexample.com/data:3\n\
                    m.example.com/be-ubuntu:3.5.7\nm.example.com/fe-ubuntu:3.5.7\nnginx:1.24.0\n";
    assert_eq!(offprint(&["images", "-", "--registry", "starrocks=m.example.com"], input).success(), expected);
    offprint(&["images", "-"], fixture("core/invalid/typos")).refusal();
}

#[test]
fn it_misses_no_image_of_any_system() {
    for system in systems() {
        let (rendered, listed) = (render(starter(&system)), offprint(&["images", "-"], starter(&system)));
        let lines = rendered.success().lines().map(|line| line.trim_start_matches([' ', '-']));
        let printed: BTreeSet<&str> = lines.filter_map(|line| line.strip_prefix("image: ")).collect();
        assert!(!printed.is_empty());
        assert_eq!(Vec::from_iter(listed.success().lines()), Vec::from_iter(printed), "{system}");
    }
}
