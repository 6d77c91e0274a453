//! How queries of the index grow with the commits, on generated histories.

use anyhow::{Result, ensure};

use super::files::blame;
use super::table::{Target, row};
use super::{WITH, WITHOUT};
use crate::bench::Args;
use crate::bench::blame::in_turn;
use crate::bench::blame::scale::{COMMITS, generate, path};
use crate::bench::blame::tree::blame_tree;
use crate::tools::{self, Tools};

/// So few that each has hundreds of versions, and then thousands.
const FILES: usize = 50;

pub(crate) fn run(tools: &Tools, _: &Args) -> Result<()> {
    let (small, _small) = generate(tools, COMMITS, FILES)?;
    let (large, _large) = generate(tools, 10 * COMMITS, FILES)?;
    let file = path(FILES / 2).into();
    let queries = |tools: &Tools, setting| {
        let one = |format| blame(tools.textmerge(), setting, &[format, "HEAD"], &file);
        [one("-p"), blame_tree(tools, setting), one("--incremental")]
    };
    for tools in [&small, &large] {
        tools.git_text(["repack", "-adfq"])?;
        tools::stdout(tools.textmerge().arg("index"))?;
    }
    println!("index, {COMMITS} commits of {FILES} files and ten times the commits");
    let pairs = queries(&small, WITH).into_iter().zip(queries(&large, WITH));
    let works = ["one file", "blame-tree", "one file, --incremental"].into_iter().zip(pairs);
    for ((work, (mut small, mut indexed)), mut walk) in works.zip(queries(&large, WITHOUT)) {
        let [small, indexed] = in_turn(15, [&mut small, &mut indexed])?;
        ensure!(indexed.stdout == tools::stdout(&mut walk)?, "the index changed {work}");
        let ratio = indexed.cost.wall.div_duration_f64(small.cost.wall);
        row(
            &format!("{work}, {:.1?}", small.cost.wall),
            ratio,
            "times as long",
            Target::AtMost(2.0),
        );
    }
    Ok(())
}
