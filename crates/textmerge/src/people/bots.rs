//! Telling programs from people.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexSet};

/// Patterns for `Name <address>`. Taking a person for a bot costs more than the reverse, which
/// `--exclude-author` mends. So the letters "bot" are not enough, as in Abbott, and nor is the word:
/// Bot is a surname.
const SIGNS: [&str; 10] = [
    // GitHub's apps.
    r"\[bot\]",
    // Accounts such as k8s-ci-robot, and addresses such as bot@ and release-bot@, but not
    // Anne Martin-Bot or anne.martin-bot@.
    r"^[^ ]*[-_](ro)?bot <|(?-i:[-_](ro)?bot) <|<([^.@]*[-_])?(ro)?bot@",
    // Somebody called Robot would have all of that in their address.
    r" robot <[^@]*([^o@]|[^r@]o)bot@",
    // Jenkins is a surname too, so the address must agree.
    r"^(jenkins|ci|teamcity|buildkite|automation|automated)( (ci|server|user))? <(jenkins|ci|teamcity|buildkite|automation|builds?|actions?|no-?reply)@",
    // GitLab's access tokens.
    r"<(project|group)_?[0-9]+_bot",
    r"\b(build|ci|release|deploy|merge|update|docs?|translations?|automation|github|gitlab|community|proposal)[-_ ]?(ro)?bot <",
    r"^(dependabot|renovate|greenkeeper|imgbot(app)?|github[- ]actions?|(gitlab|travis|circle|jenkins|drone|github|azure|cirrus)[- ]?ci|pre-commit[- ]ci|(hosted )?weblate|crowdin|transifex|semantic-release|release-please|github-merge-queue|scala steward|bors|homu|mergify|copybara(-service)?)( bot)? <",
    // A person would write a surname with a capital.
    r"(?-i:^([^ ]+|[^A-Z]+) bot|[a-z] Automation) <",
    // But some write it in capitals, so `Luis CI` is a bot only at a machine's address.
    r"(?-i:[a-z] (BOT|CI|Robot)) <([^@]*[-_.+])?(builds?|builder|deploy|releases?|jenkins|automation|actions?|no-?reply)([-_.+][^@]*)?@|(?-i:[a-z] (BOT|CI|Robot)) <ci@",
    // Accounts such as TeapotBot.
    r"^(?-i:[A-Z][A-Za-z0-9]*[a-z0-9]Bot) <",
];

/// Coding agents, which sign as authors and as co-authors. Their names alone are not enough, since
/// Claude, Devin and Jules are people too, and nor is a maker's domain.
const AGENTS: [&str; 5] = [
    r"<((claude|noreply)@anthropic\.com|(cline|noreply)@cline\.bot|roomote@roocode\.com|noreply@(openai\.com|aider\.chat|opencode\.ai)|codex@openai\.com|(cursor)?agent@cursor\.com|aider@aider\.chat|copilot@github\.com|gemini-cli@google\.com|openhands@all-hands\.dev|amp@ampcode\.com|qwen-coder@alibabacloud\.com|junie@jetbrains\.com|agent@(warp\.dev|replit\.com)|crush@charm\.land)>",
    r"[<+](copilot|openhands-agent|cursoragent)@users\.noreply\.github\.com>",
    r"(^|[<+])(claude|codex|chatgpt-codex-connector|copilot(-swe-agent)?|cursor|devin-ai-integration|google-labs-jules|gemini-(code-assist|cli)|amazon-q-developer|kiro-agent|factory-droid|codegen-sh|sweep-ai|coderabbitai|lovable-dev|gpt-engineer-app|opencode(-agent)?|jetbrains-junie|[a-z0-9-]*coding-agent)\[bot\]",
    r"^(claude (code|(opus|sonnet|haiku)\b[^<]*)|(openai )?codex( cli)?|chatgpt|(github )?copilot|cursor agent|devin ai|gemini (cli|code assist)|openhands|opencode|(roo|kilo) code|(replit|coding|ai) agent) <",
    r"^aider( \([^<]*)? <",
];

/// What Aider puts after the name of whoever runs it, who is still a person.
pub(super) const AIDED: &str = " (aider)";

/// How the surnames end that an account such as `jtalbot` may be made of.
const SURNAMES: &str = r"(?i-u)(tal|ch?a|a[bm]|le|bar|ri|thi|sa|ja|cor|ga|ra|ni|tur)bot$";

fn compile(signs: &[&str]) -> RegexSet {
    let signs = signs.iter().map(|sign| format!("(?i-u){sign}"));
    RegexSet::new(signs).expect("the patterns are valid")
}

/// Whether whoever signs as `name` and `email` is a program, such as a coding agent.
pub(crate) fn is_bot(name: &[u8], email: &[u8]) -> bool {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| compile(&[&SIGNS[..], &AGENTS].concat()));
    // A surname, however an address spells it.
    let is_le_bot =
        [" le bot", " le-bot"].iter().any(|it| name.to_ascii_lowercase().ends_with_str(it));
    !is_le_bot
        && (SET.is_match(&[name, b" <", email, b">"].concat()) || is_projects_bot(name, email))
}

/// Whether the signature says that a coding agent wrote the commit.
pub(crate) fn is_agent(name: &[u8], email: &[u8]) -> bool {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| compile(&AGENTS));
    SET.is_match(&[name, b" <", email, b">"].concat()) || name.ends_with(AIDED.as_bytes())
}

/// Whether a name such as `teapotbot` or `Teapot Bot` has an address that bears it out: the same
/// word as an account on a forge, or the project's own domain.
fn is_projects_bot(name: &[u8], email: &[u8]) -> bool {
    static SURNAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(SURNAMES).expect("the pattern is valid"));
    let name = name.to_ascii_lowercase();
    let endings = [&b" robot"[..], b"bot", b" ci"];
    let ending = endings.into_iter().find_map(|it| Some((name.strip_suffix(it)?.trim_ascii(), it)));
    let Some((project, ending)) = ending else { return false };
    let email = email.to_ascii_lowercase();
    let Some((user, domain)) = email.split_once_str("@") else { return false };
    let is_account = domain.starts_with(b"users.noreply.")
        && ending == b"bot"
        && user.ends_with(&[project, ending].concat());
    // A person is more likely to have their own name on both sides of the `@`.
    let first = project.fields().next().unwrap_or_default();
    let is_at_home = user != first && domain.split_str(".").any(|label| label == first);
    !project.is_empty() && !SURNAME.is_match(&name) && (is_account || is_at_home)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_that_only_sounds_like_a_bot_is_a_person() {
        let bots = [
            "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>",
            "Renovate Bot <renovate@example.com>",
            "Some Service <bot@example.com>",
            "k8s-ci-robot <ci@example.com>",
            "Release Bot <releases@example.com>",
            "GitHub Actions <actions@github.com>",
            "Token <project_12_bot_9f@noreply.example.com>",
            "Copilot <175728472+Copilot@users.noreply.github.com>",
            "teapot bot <teapot@example.com>",
            "Teapot Bot <7+TeapotBot@users.noreply.github.com>",
            "Teapot Bot <hello@teapot.example>",
            "teapotbot <teapotbot@users.noreply.github.com>",
            "Teapot CI <builds@example.com>",
            "Teapot CI <hello@teapot.example>",
            "Circle CI <x@example.com>",
            "Codex <codex@openai.com>",
            "OpenStack Proposal Bot <openstack-infra@lists.openstack.org>",
            "Teapot Sync Bot <infra@lists.teapot.example>",
            "PyTorch MergeBot <pytorchmergebot@users.noreply.github.com>",
            "Gopher Robot <gobot@golang.org>",
            "Jenkins <jenkins@ci.example>",
            "CI <ci@example.com>",
            "semantic-release <semantic-release>",
            "github-merge-queue <118344674+github-merge-queue@users.noreply.github.com>",
            "Cline <cline@cline.bot>",
            "Roo Code <roomote@roocode.com>",
        ];
        let people = [
            "Ada Abbott <abbott@example.com>",
            "Bo Talbot <talbot@example.com>",
            "Cy Le Bot <cy.le.bot@example.com>",
            "Di Borsato <di@robot.example.com>",
            "Claude Cedar <cedarrobot@example.com>",
            "jtalbot <jtalbot@users.noreply.github.com>",
            "Jan Bot <janbot@example.com>",
            "Jan Bot <jan@jan.example>",
            "Cy Le bot <cy@example.com>",
            "Ada Alder (aider) <ada@example.com>",
            "Wang Ci <ci@example.com>",
            "Luis CI <luis@example.com>",
            "Luis CI <luis.ci@example.com>",
            "Jan BOT <jan@example.com>",
            "Marie Robot <marie@example.com>",
            "Devin <devin@openai.com>",
            "Claude <claude@example.com>",
            "Anne Le-Bot <anne@example.fr>",
            "Anne Martin-Bot <anne.martin-bot@example.fr>",
            "Jean Le Bot <jean.le-bot@example.fr>",
            "Jean Le Bot <le-bot@example.fr>",
            "Marie Robot <mrobot@example.com>",
            "Al Jenkins <jenkins@example.com>",
            "Cline <cline@example.com>",
        ];
        for signature in bots.iter().chain(&people) {
            let (name, email) = signature.trim_end_matches('>').split_once(" <").unwrap();
            let is_bot = super::is_bot(name.as_bytes(), email.as_bytes());
            assert_eq!(is_bot, bots.contains(signature), "{signature}");
        }
    }
}
