//! The rows of the table of targets.

pub(super) enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

pub(super) fn row(work: &str, figure: f64, unit: &str, target: Target) {
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    let target = match target {
        Target::AtLeast(least) => format!("at least {least}: {}", verdict(figure >= least)),
        Target::AtMost(most) => format!("at most {most}: {}", verdict(figure <= most)),
        Target::None => String::new(),
    };
    println!("  {work:<62} {figure:>7.2} {unit:<19} {target}");
}

pub(super) fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().copied().map(f64::ln).sum::<f64>() / ratios.len() as f64).exp()
}
