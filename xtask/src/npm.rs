//! `cargo xtask npm`: the npm package, with one build of WebAssembly for each entry point.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::tools::{VERSION, stdout, succeed, target_directory, workspace};

const TARGET: &str = "wasm32-unknown-unknown";

/// Each entry point, and the feature that has its exports.
const ENTRY_POINTS: [(&str, &str); 3] =
    [("anchor", "wasm-anchor"), ("merge", "wasm-merge"), ("index", "wasm")];

/// From conda-forge.
const TOOLCHAIN: [&str; 3] = ["rust=1.96", "rust-src=1.96", "binaryen"];

/// The standard library is built too, with its small sorts and no messages for a panic, which nothing
/// would print. That saves a sixth of the download, and leaves no path of the builder's in it.
const SMALL_STD: [&str; 2] =
    ["-Zbuild-std=std,panic_abort", "-Zbuild-std-features=optimize_for_size"];
const SMALL_PANICS: &str = "-Zunstable-options -Cpanic=immediate-abort -Zlocation-detail=none";

/// The deepest tree that a merge reads needs over 2 MiB. This is the stack that the command has.
const STACK: &str = "-Clink-arg=-zstack-size=8388608";

pub(crate) fn run() -> Result<()> {
    let (target, source) = (target_directory()?, workspace().join("crates/textmerge/js"));
    let path = toolchain(&target.join("ci/wasm"))?;
    for (name, feature) in ENTRY_POINTS {
        let mut cargo = Command::new("cargo");
        cargo.env("PATH", &path).env_remove("CARGO").env_remove("RUSTC").current_dir(workspace());
        cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", format!("{SMALL_PANICS} {STACK}"));
        cargo
            .args(["rustc", "--quiet", "--locked", "--package=textmerge", "--lib"])
            .args(SMALL_STD);
        cargo.args(["--crate-type=cdylib", "--profile=wasm", "--target", TARGET]);
        cargo.args(["--no-default-features", "--features", feature]);
        // Its Rust may be another than the workspace's.
        succeed(cargo.arg("--target-dir").arg(target.join("npm")))?;

        let generated = source.join("generated").join(name);
        let mut bindgen = Bindgen::new();
        bindgen.input_path(target.join("npm").join(TARGET).join("wasm/textmerge.wasm"));
        bindgen.web(true)?.out_name("glue").typescript(true).omit_default_module_path(true);
        bindgen.generate(&generated)?;
        let module = generated.join("glue_bg.wasm");
        let mut shrink = Command::new("wasm-opt");
        shrink.env("PATH", &path).args(["-Oz", "--strip-debug", "--strip-producers"]);
        succeed(shrink.arg(&module).arg("-o").arg(&module))?;
    }
    let out = target.join("dist");
    fs::create_dir_all(&out)?;
    install(&source)?;
    succeed(Command::new("node").args(["pack.js", VERSION]).arg(out).current_dir(source))
}

/// Installs the development tools that the lock file in `folder` names.
pub(crate) fn install(folder: &Path) -> Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]);
    succeed(npm.current_dir(folder))
}

/// A search path with `wasm-opt` and a Rust with its sources. If ours lacks one, both go in `prefix`.
fn toolchain(prefix: &Path) -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let sysroot = String::from_utf8(stdout(Command::new("rustc").arg("--print=sysroot"))?)?;
    if Path::new(sysroot.trim_end()).join("lib/rustlib/src/rust").is_dir()
        && Command::new("wasm-opt").arg("--version").output().is_ok()
    {
        return Ok(path);
    }
    if !prefix.join("bin/wasm-opt").exists() {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--channel=conda-forge"]).args(TOOLCHAIN);
        succeed(create.arg("--prefix").arg(prefix)).context(
            "the npm package needs wasm-opt and `rustup component add rust-src`, or micromamba",
        )?;
    }
    Ok(env::join_paths([prefix.join("bin")].into_iter().chain(env::split_paths(&path)))?)
}
