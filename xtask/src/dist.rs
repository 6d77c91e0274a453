//! `cargo xtask dist`: the wheel, the archive, the VS Code extension and the npm package of a release.
//! The first two are tried here, with no Rust on the path.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::npm;
use crate::package::try_out;
use crate::tools::{VERSION, stdout, succeed, target_directory, workspace};

/// The folder of a Python environment's programs.
const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// The script beside the command, which `setup` could not write into a folder of the system's.
const STRATEGY: &str = "git-merge-textmerge";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Cargo's profile
    #[arg(long, default_value = "release")]
    profile: String,

    /// The Python that builds the wheel
    #[arg(long, default_value = if cfg!(windows) { "python" } else { "python3" })]
    python: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (out, scratch) = (target_directory()?.join("dist"), tempfile::tempdir()?);
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    let programs = scratch.path().join("env").join(SCRIPTS);
    succeed(Command::new(&args.python).args(["-m", "venv"]).arg(scratch.path().join("env")))?;
    let python = || {
        let mut python = Command::new(programs.join("python"));
        python.current_dir(scratch.path()).env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        python
    };

    // `pypi` gives the wheel the oldest tag that it meets, in place of one for this machine alone.
    let settings = format!("maturin.build-args=--profile={} --compatibility=pypi", args.profile);
    let mut build = python();
    build.args(["-m", "pip", "wheel", "--quiet", "--config-settings", &settings, "--wheel-dir"]);
    succeed(build.arg(&out).arg(workspace().join("crates/textmerge")))?;
    let wheel = fs::read_dir(&out)?.next().context("pip made no wheel")??.path();
    ensure!(wheel.to_string_lossy().contains("-abi3-"), "{} is for one Python", wheel.display());
    let mut install = python();
    succeed(
        install.env("PATH", "").args(["-m", "pip", "install", "--quiet", "--no-index"]).arg(&wheel),
    )?;
    let merge = "import textmerge; print(textmerge.merge(base='a', ours='a', theirs='b').text)";
    ensure!(
        stdout(python().env("PATH", "").args(["-c", merge]))?.trim_ascii() == b"b",
        "a bad merge"
    );
    let command = programs.join(format!("textmerge{EXE_SUFFIX}"));
    ensure!(programs.join(STRATEGY).is_file(), "the wheel has no {STRATEGY}");
    try_out(scratch.path(), "from-wheel", &command)?;

    let name = format!("textmerge-{VERSION}-{ARCH}-{OS}");
    let archive = out.join(format!("{name}.tar.gz"));
    lay_out(&command, &scratch.path().join(&name))?;
    succeed(Command::new("tar").arg("-czf").arg(&archive).arg(&name).current_dir(scratch.path()))?;
    fs::remove_dir_all(scratch.path().join(&name))?;
    succeed(Command::new("tar").arg("-xzf").arg(&archive).current_dir(scratch.path()))?;
    let unpacked = scratch.path().join(&name);
    ensure!(unpacked.join("share/man/man1/textmerge-blame.1").is_file(), "no manual page");
    try_out(scratch.path(), "from-archive", &unpacked.join(format!("bin/textmerge{EXE_SUFFIX}")))?;

    let extension = out.join(format!("{name}.vsix"));
    pack_extension(&command, &extension)?;
    println!("{}\n{}\n{}", wheel.display(), archive.display(), extension.display());
    npm::run()
}

fn pack_extension(command: &Path, out: &Path) -> Result<()> {
    let source = workspace().join("crates/textmerge/vscode");
    npm::install(&source)?;
    succeed(Command::new("node").arg("pack.js").args([command, out]).current_dir(&source))
}

/// Fills `top` as a prefix such as `~/.local` is, so that it can be copied onto one.
fn lay_out(command: &Path, top: &Path) -> Result<()> {
    let place = |name: &str| -> Result<PathBuf> {
        let path = top.join(name);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(path)
    };
    fs::copy(command, place(&format!("bin/textmerge{EXE_SUFFIX}"))?)?;
    fs::copy(command.with_file_name(STRATEGY), place(&format!("bin/{STRATEGY}"))?)?;
    succeed(Command::new(command).args(["man", "-o"]).arg(place("share/man/man1")?))?;
    for (shell, name) in [
        ("bash", "share/bash-completion/completions/textmerge"),
        ("elvish", "share/elvish/lib/textmerge.elv"),
        ("fish", "share/fish/vendor_completions.d/textmerge.fish"),
        ("powershell", "share/powershell/textmerge.ps1"),
        ("zsh", "share/zsh/site-functions/_textmerge"),
    ] {
        fs::write(place(name)?, stdout(Command::new(command).args(["completions", shell]))?)?;
    }
    let pages = fs::read_dir(workspace().join("docs"))?.flatten();
    let pages = pages.map(|page| format!("docs/{}", page.file_name().display()));
    for name in pages.chain(["README.md", "LICENSE-APACHE", "LICENSE-MIT"].map(String::from)) {
        fs::copy(workspace().join(&name), place(&format!("share/doc/textmerge/{name}"))?)?;
    }
    Ok(())
}
