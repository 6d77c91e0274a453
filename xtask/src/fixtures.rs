//! `cargo xtask fixtures`.

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a generated file is stale
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(_args: &Args) -> anyhow::Result<()> {
    anyhow::bail!("there are no fixtures yet")
}
