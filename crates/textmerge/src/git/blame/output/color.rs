//! The colours of `--color-lines` and `--color-by-age`.

use super::{BlameFormat, BlameStyle};
use crate::git::{Config, Error, parse_date};

pub(super) const RESET: &str = "\x1b[m";

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/// Each attribute with the codes that turn it on and off.
const ATTRIBUTES: [(&str, u8, u8); 7] = [
    ("bold", 1, 22),
    ("dim", 2, 22),
    ("italic", 3, 23),
    ("ul", 4, 24),
    ("blink", 5, 25),
    ("reverse", 7, 27),
    ("strike", 9, 29),
];

#[derive(Default)]
pub(super) struct Palette {
    repeated: Option<String>,
    /// Each colour with the latest date that gets it.
    ages: Vec<(String, i64)>,
}

impl Palette {
    pub(super) fn new(config: &Config, style: &BlameStyle) -> Result<Self, Error> {
        let mut palette = Self::default();
        if style.format == BlameFormat::Annotate {
            return Ok(palette);
        }
        if style.color_lines {
            let color = config.string("color.blame.repeatedLines").and_then(|text| escape(&text));
            palette.repeated = color.filter(|color| !color.is_empty()).or_else(|| escape("cyan"));
        }
        if style.color_by_age {
            const KEY: &str = "color.blame.highlightRecent";
            let value = config.string(KEY);
            let value = value.unwrap_or_else(|| "blue,12 month ago,white,1 month ago,red".into());
            let expected = "color,date,...,color";
            palette.ages = ages(&value).ok_or_else(|| Error::InvalidConfig {
                key: KEY.into(),
                value,
                expected,
            })?;
        }
        Ok(palette)
    }

    /// The escape sequence for a line written at `time`, which may repeat the last line's commit.
    pub(super) fn color(&self, time: i64, repeats: bool) -> Option<&str> {
        let by_age = || self.ages.iter().find(|age| time <= age.1).map(|age| age.0.as_str());
        self.repeated.as_deref().filter(|_| repeats).or_else(by_age)
    }
}

fn ages(text: &str) -> Option<Vec<(String, i64)>> {
    let fields: Vec<_> = text.split(',').collect();
    let age =
        |age: &[&str]| Some((escape(age[0])?, age.get(1).map_or(i64::MAX, |d| parse_date(d))));
    fields.chunks(2).map(age).collect::<Option<_>>().filter(|_| fields.len() % 2 == 1)
}

/// The escape sequence for a colour in git's notation: a foreground, a background and attributes.
fn escape(text: &str) -> Option<String> {
    let (mut resets, mut attributes, mut colors) = (false, Vec::new(), Vec::new());
    for word in text.split_ascii_whitespace() {
        if word.eq_ignore_ascii_case("reset") {
            resets = true;
        } else if let Some(color) = color(&word.to_ascii_lowercase(), 30 + 10 * colors.len()) {
            colors.push(color);
        } else {
            let negated = word.strip_prefix("no-").or(word.strip_prefix("no"));
            let (_, on, off) = ATTRIBUTES.iter().find(|a| a.0 == negated.unwrap_or(word))?;
            attributes.push(*if negated.is_some() { off } else { on });
        }
    }
    if colors.len() > 2 {
        return None;
    }
    attributes.sort_unstable();
    attributes.dedup();
    let codes = resets.then(String::new).into_iter().chain(attributes.iter().map(u8::to_string));
    let codes: Vec<_> = codes.chain(colors.into_iter().filter(|code| !code.is_empty())).collect();
    Some(if codes.is_empty() { String::new() } else { format!("\x1b[{}m", codes.join(";")) })
}

/// The code of a colour; empty for `normal`. `base` is 30 for a foreground and 40 for a background.
fn color(word: &str, base: usize) -> Option<String> {
    if let Some(hex) = word.strip_prefix('#') {
        let digits: Vec<_> = hex.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        let [red, green, blue] = match digits[..] {
            [r, g, b] => [r, g, b].map(|digit| 17 * digit),
            [a, b, c, d, e, f] => [16 * a + b, 16 * c + d, 16 * e + f],
            _ => return None,
        };
        return Some(format!("{};2;{red};{green};{blue}", base + 8));
    }
    let position = |name| NAMES.iter().position(|known| *known == name);
    let number = match word {
        "normal" | "-1" => return Some(String::new()),
        "default" => return Some((base + 9).to_string()),
        _ => match word.strip_prefix("bright") {
            Some(name) => position(name)? + 8,
            None => position(word).or(word.parse::<u8>().ok().map(usize::from))?,
        },
    };
    Some(match number {
        ..8 => (base + number).to_string(),
        8..16 => (base + 52 + number).to_string(),
        _ => format!("{};5;{number}", base + 8),
    })
}
