//! How serious a result is, by its own word or that of its rule.

use foldhash::HashMap;

use crate::formats::json::{Node, Object};

/// The scores from which a `security-severity` is medium, high and critical, as in CVSS.
const BANDS: [f64; 3] = [4.0, 7.0, 9.0];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    None,
    Note,
    #[default]
    Warning,
    Error,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Severity {
    level: Level,
    /// How many of the [`BANDS`] its `security-severity` reaches, by which GitHub ranks alerts.
    band: Option<usize>,
}

impl Severity {
    pub(super) fn is_above(self, old: Self) -> bool {
        self.level > old.level || self.band.zip(old.band).is_some_and(|(new, old)| new > old)
    }

    /// This, but for what `object` says: a result, a rule, or a rule's configuration.
    pub(super) fn overridden_by(self, object: Option<&Object>) -> Self {
        let level = object.and_then(|it| it.string("level")).map(|level| match &*level {
            "none" => Level::None,
            "note" => Level::Note,
            "warning" => Level::Warning,
            _ => Level::Error,
        });
        let score = object.and_then(|it| it.object("properties")?.get("security-severity"));
        let score = score.and_then(|it| it.raw().trim_matches('"').parse::<f64>().ok());
        let band = score.map(|score| BANDS.partition_point(|&start| start <= score));
        Self { level: level.unwrap_or(self.level), band: band.or(self.band) }
    }
}

/// The severity of each rule of `run`, by its id. `listed` are those of its driver.
pub(super) fn of_rules(run: &Object, listed: &[Node]) -> HashMap<String, Severity> {
    let extensions = run.object("tool").map(|tool| tool.items("extensions")).unwrap_or_default();
    let more = extensions.into_iter().filter_map(Node::object).flat_map(|it| it.items("rules"));
    let mut rules = HashMap::<_, Severity>::default();
    for rule in listed.iter().copied().chain(more).filter_map(Node::object) {
        let own = Severity::default().overridden_by(Some(&rule));
        let severity = own.overridden_by(rule.object("defaultConfiguration").as_ref());
        rules.extend(rule.string("id").map(|id| (id.into_owned(), severity)));
    }
    let invocations = run.items("invocations").into_iter().filter_map(Node::object);
    for change in invocations.flat_map(|it| it.items("ruleConfigurationOverrides")) {
        let Some((rule, change)) =
            change.object().and_then(|it| Some((it.object("descriptor")?, it)))
        else {
            continue;
        };
        let by_index = || listed.get(rule.get("index")?.whole_number()?)?.object()?.string("id");
        if let Some(id) = rule.string("id").or_else(by_index) {
            let severity = rules.entry(id.into_owned()).or_default();
            *severity = severity.overridden_by(change.object("configuration").as_ref());
        }
    }
    rules
}
