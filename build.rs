//! Links a Linux release so that it starts sooner and touches fewer pages. `docs/performance.md` has the reasons.
//!
//! Nothing depends on these arguments, so one that the linker at hand refuses is left out.

use std::env::var;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=link/hot.txt");
    if setting("PROFILE") != "release" || setting("CARGO_CFG_TARGET_OS") != "linux" {
        return;
    }
    // Cargo corrects a path in `OUT_DIR` when the checkout moves, and no other.
    let script = format!("{}/hot.ld", setting("OUT_DIR"));
    let mut arguments = Vec::from_iter(write_script(&script).map(|()| format!("-T{script}")));
    // The kernel caches a file that lld has mapped page by page, and one that is written, as an installed one is, in large pieces.
    arguments.push("-Wl,--no-mmap-output-file".to_owned());
    if setting("CARGO_CFG_TARGET_ENV") == "gnu" && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        // No relocations to apply, and no libgcc_s to load.
        arguments.extend(["-no-pie", "-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"].map(String::from));
    }
    for argument in arguments.iter().filter(|argument| links_with(argument).unwrap_or(false)) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// One that puts the functions of `link/hot.txt` first, in their order.
fn write_script(path: &str) -> std::io::Result<()> {
    let names = std::fs::read_to_string("link/hot.txt")?;
    let names = names.lines().filter(|line| !line.starts_with('#'));
    let sections: String = names.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
    std::fs::write(path, format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"))
}

fn setting(name: &str) -> String {
    var(name).unwrap_or_default()
}

/// Whether an empty program does.
fn links_with(argument: &str) -> std::io::Result<bool> {
    let folder = setting("OUT_DIR");
    let source = Path::new(&folder).join("probe.rs");
    std::fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.arg(source).args(["--out-dir", &folder, "--target", &setting("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.output()?.status.success())
}
