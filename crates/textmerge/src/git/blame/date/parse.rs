//! Reads the dates that people give to `--since`.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "sundays mondays tuesdays wednesdays thursdays fridays saturdays";
const COUNTS: &str = "one two three four five six seven eight nine ten";
const DAY: i64 = 86_400;
const UNITS: [(&str, i64); 5] =
    [("second", 1), ("minute", 60), ("hour", 3600), ("day", DAY), ("week", 7 * DAY)];

/// Names of zones, by their hours east of UTC.
const ZONES: [(i64, &str); 15] = [
    (-10, "hst"),
    (-8, "pst"),
    (-7, "pdt mst"),
    (-6, "mdt cst"),
    (-5, "cdt est"),
    (-4, "edt"),
    (0, "z utc gmt wet"),
    (1, "bst cet met"),
    (2, "cest mest mesz eet"),
    (3, "eest"),
    (9, "jst"),
    (10, "east"),
    (11, "eadt"),
    (12, "nzst nzt"),
    (13, "nzdt"),
];

/// The moment, in seconds since 1970, that git takes `text` for in `--since`.
///
/// It reads ISO 8601, RFC 2822, `@seconds`, and phrases such as `3.weeks.ago`, `last friday` or
/// `yesterday noon`. As in git it cannot fail: unknown words are passed over, and whatever is not
/// given, the time of day included, is the present's.
///
/// ```
/// assert_eq!(textmerge::git::parse_date("2020-09-13T17:56:40+05:30"), 1_600_000_000);
/// ```
pub fn parse_date(text: &str) -> i64 {
    let now = super::now();
    let text = text.to_ascii_lowercase();
    if let Some(seconds) = as_seconds(&text) {
        return seconds;
    }
    let mut reading = Reading::starting_at(now);
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        rest = match first {
            'a'..='z' => {
                let (word, rest) = split_while(rest, |c| c.is_ascii_alphabetic());
                reading.word(word);
                rest
            }
            '0'..='9' => reading.digits(rest),
            '+' | '-' if reading.timed => reading.offset(rest),
            _ => &rest[first.len_utf8()..],
        };
    }
    reading.finish()
}

/// A count of seconds: one too large to be a date, or `@seconds +zone`.
fn as_seconds(text: &str) -> Option<i64> {
    let text = text.trim();
    let (digits, rest) = split_while(text.trim_start_matches('@'), |c| c.is_ascii_digit());
    let zoned = text.starts_with('@') && (rest.starts_with(" +") || rest.starts_with(" -"));
    digits.parse().ok().filter(|&seconds| zoned || seconds >= 100_000_000)
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

/// The number that `text` starts with, how many digits it has, and the rest.
fn number(text: &str) -> Option<(i64, usize, &str)> {
    let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
    // Nothing real is larger, and the cap keeps all arithmetic in range.
    let value = digits.parse().unwrap_or(i64::MAX).min(1 << 32);
    (!digits.is_empty()).then_some((value, digits.len(), rest))
}

fn abbreviation_of(names: &str, word: &str) -> Option<i64> {
    (0..)
        .zip(names.split(' '))
        .find_map(|(n, name)| (word.len() >= 3 && name.starts_with(word)).then_some(n))
}

fn full_year(year: i64) -> Option<i64> {
    match year {
        0..38 => Some(2000 + year),
        70..100 => Some(1900 + year),
        1970..2100 => Some(year),
        _ => None,
    }
}

/// What has been understood so far. A field may be out of range, as the 31st of April is.
struct Reading {
    now: i64,
    zone: TimeZone,
    today: DateTime,
    /// The zone's offset now, or at the last moment counted back to. Git keeps it for every date
    /// that is not complete, though summer time may begin or end in between.
    local_offset: Offset,
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    /// Seconds since midnight.
    time: i64,
    /// Whether `time` was given in digits.
    timed: bool,
    /// Whether a word such as `ago` or `noon` was involved, which makes git disregard a zone.
    relative: bool,
    /// Whether a named hour is still to come today, and so means yesterday's.
    day_before: bool,
    offset: Option<i64>,
    /// A number that the next word may give a meaning to.
    pending: Option<i64>,
}

impl Reading {
    fn starting_at(now: i64) -> Self {
        let zone = TimeZone::system();
        let moment = Timestamp::from_second(now).unwrap_or_default();
        let (today, local_offset) = (zone.to_datetime(moment), zone.to_offset(moment));
        Self {
            now,
            zone,
            today,
            local_offset,
            year: None,
            month: None,
            day: None,
            time: seconds_of_day(today),
            timed: false,
            relative: false,
            day_before: false,
            offset: None,
            pending: None,
        }
    }

    fn word(&mut self, word: &str) {
        if let Some(month) = abbreviation_of(MONTHS, word) {
            self.month = Some(month + 1);
        } else if let Some((hours, _)) = ZONES.iter().find(|z| z.1.split(' ').any(|n| n == word)) {
            self.offset.get_or_insert(hours * 3600);
        } else if !self.named_moment(word) {
            match self.pending {
                Some(count) => self.count_back(count, word),
                None if word == "last" => self.pending = Some(1),
                None => self.pending = (1..).zip(COUNTS.split(' ')).find(|c| c.1 == word).unzip().0,
            }
        }
    }

    fn named_moment(&mut self, word: &str) -> bool {
        match word {
            "am" | "pm" => {
                let time = self.pending.take().map_or(self.time, |hour| hour * 3600);
                self.time = time % (DAY / 2) + if word == "pm" { DAY / 2 } else { 0 };
            }
            "midnight" => self.named_hour(0),
            "noon" => self.named_hour(12),
            "tea" => self.named_hour(17),
            "now" | "today" | "yesterday" => {
                if word == "today" && self.time == seconds_of_day(self.today) {
                    self.time = 0;
                }
                if word != "now" {
                    (self.day, self.day_before) = (None, false);
                }
                self.pending = None;
                self.go_back(if word == "yesterday" { DAY } else { 0 });
            }
            "never" => self.move_to(0),
            _ => return false,
        }
        true
    }

    fn named_hour(&mut self, hour: i64) {
        self.place_pending();
        self.day_before = self.time < hour * 3600;
        self.time = hour * 3600;
    }

    /// `3 days`, `2 fridays`.
    fn count_back(&mut self, count: i64, word: &str) {
        let unit = word.strip_suffix('s').unwrap_or(word);
        if let Some((_, seconds)) = UNITS.iter().find(|(name, _)| *name == unit) {
            self.go_back(count * seconds);
        } else if let Some(weekday) = abbreviation_of(WEEKDAYS, word) {
            let current = i64::from(self.civil().weekday().to_sunday_zero_offset());
            let days = (current - weekday - 1).rem_euclid(7) + 1;
            self.go_back((days + 7 * (count - 1)) * DAY);
        } else if matches!(unit, "month" | "year") {
            self.go_back(0);
            let months = if unit == "year" { 12 * count } else { count };
            self.month = self.month.map(|month| month - months);
        } else {
            return;
        }
        self.pending = None;
    }

    fn digits<'a>(&mut self, text: &'a str) -> &'a str {
        self.place_pending();
        let Some((first, length, rest)) = number(text) else { return "" };
        if let Some(rest) = self.separated(first, rest) {
            return rest;
        }
        let compact = (first / 10_000, first / 100 % 100, first % 100);
        match length {
            8 if self.set_date(Some(compact.0), compact.1, compact.2) => {}
            6 if self.set_time(compact.0, compact.1, compact.2) => {}
            _ if first == 0 || text.starts_with('0') && length > 2 => {}
            _ => self.pending = Some(first),
        }
        rest
    }

    /// Two or three numbers with `:`, `-`, `/` or `.` between them.
    fn separated<'a>(&mut self, a: i64, text: &'a str) -> Option<&'a str> {
        let separator = text.chars().next().filter(|c| ":-/.".contains(*c))?;
        let (b, _, rest) = number(&text[1..])?;
        let third = rest.strip_prefix(separator).and_then(number);
        let (c, rest) = third.map_or((None, rest), |(c, _, rest)| (Some(c), rest));
        if separator == ':' {
            let fraction = rest.strip_prefix('.').and_then(number).filter(|_| self.day.is_some());
            return self.set_time(a, b, c.unwrap_or(0)).then(|| fraction.map_or(rest, |f| f.2));
        }
        if let Some(c) = c.filter(|_| a > 70) {
            return (self.set_date(Some(a), b, c) || self.set_date(Some(a), c, b)).then_some(rest);
        }
        // Dots put the day first, and the others the month, unless that is impossible or ahead.
        let orders = if separator == '.' { [(b, a), (a, b)] } else { [(a, b), (b, a)] };
        let earlier = (self.year, self.month, self.day);
        for (month, day) in orders {
            if self.set_date(c, month, day) && (c.is_none() || self.moment() <= self.now + 10 * DAY)
            {
                return Some(rest);
            }
            (self.year, self.month, self.day) = earlier;
        }
        None
    }

    fn set_date(&mut self, year: Option<i64>, month: i64, day: i64) -> bool {
        let known_year = year.is_none_or(|year| full_year(year).is_some());
        let valid = known_year && (1..=12).contains(&month) && (1..=31).contains(&day);
        if valid {
            self.year = year.and_then(full_year).or(self.year);
            (self.month, self.day) = (Some(month), Some(day));
        }
        valid
    }

    fn set_time(&mut self, hour: i64, minute: i64, second: i64) -> bool {
        let valid = hour <= 24 && minute < 60 && second <= 60;
        if valid {
            (self.time, self.timed) = (hour * 3600 + minute * 60 + second, true);
        }
        valid
    }

    /// `+0530`, `+05:30` or `+05`.
    fn offset<'a>(&mut self, text: &'a str) -> &'a str {
        let (hours, minutes, rest) = match number(&text[1..]) {
            Some((both, 4, rest)) => (both / 100, both % 100, rest),
            Some((hours, 2, rest)) => match rest.strip_prefix(':').and_then(number) {
                Some((minutes, _, rest)) => (hours, minutes, rest),
                None => (hours, 0, rest),
            },
            _ => return &text[1..],
        };
        if hours < 24 && minutes < 60 {
            let sign = if text.starts_with('-') { -1 } else { 1 };
            self.offset = Some(sign * (hours * 3600 + minutes * 60));
        }
        rest
    }

    /// A number that no word explained is the first of day, month and year that it can be.
    fn place_pending(&mut self) {
        match self.pending.take() {
            Some(day @ ..32) if self.day.is_none() => self.day = Some(day),
            Some(month @ ..13) if self.month.is_none() => self.month = Some(month),
            Some(year) if self.year.is_none() => self.year = full_year(year),
            _ => {}
        }
    }

    fn go_back(&mut self, seconds: i64) {
        self.day_before &= seconds == 0;
        self.move_to(self.moment() - seconds);
    }

    fn move_to(&mut self, seconds: i64) {
        let moment = Timestamp::from_second(seconds).unwrap_or_default();
        self.local_offset = self.zone.to_offset(moment);
        let civil = self.local_offset.to_datetime(moment);
        self.year = Some(civil.year().into());
        self.month = Some(civil.month().into());
        self.day = Some(civil.day().into());
        (self.time, self.relative) = (seconds_of_day(civil), true);
    }

    /// The reading on the calendar. A month with no year is the latest one that has begun.
    fn civil(&self) -> DateTime {
        let this_month = i64::from(self.today.month());
        let month = self.month.unwrap_or(this_month);
        let year =
            self.year.unwrap_or(i64::from(self.today.year()) - i64::from(month > this_month));
        let day = self.day.unwrap_or(i64::from(self.today.day()) - i64::from(self.day_before));
        let year = i16::try_from(year + (month - 1).div_euclid(12)).unwrap_or(i16::MIN);
        let first = Date::new(year, (month - 1).rem_euclid(12) as i8 + 1, 1).unwrap_or(Date::ZERO);
        DateTime::from(first).saturating_add(SignedDuration::from_secs((day - 1) * DAY + self.time))
    }

    fn moment(&self) -> i64 {
        self.local_offset.to_timestamp(self.civil()).map_or(0, Timestamp::as_second)
    }

    fn finish(mut self) -> i64 {
        self.place_pending();
        let complete = self.timed && !self.relative && self.year.and(self.month).is_some();
        let zone = match self.offset.and_then(|east| Offset::from_seconds(east as i32).ok()) {
            _ if !complete => return self.moment(),
            Some(offset) => offset.to_time_zone(),
            None => self.zone.clone(),
        };
        zone.to_timestamp(self.civil()).map_or(0, Timestamp::as_second)
    }
}

fn seconds_of_day(civil: DateTime) -> i64 {
    i64::from(civil.hour()) * 3600 + i64::from(civil.minute()) * 60 + i64::from(civil.second())
}
