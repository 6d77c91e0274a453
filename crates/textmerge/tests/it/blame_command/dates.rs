//! `--date` and `--since`, with the clock pinned.

use std::process::Command;

use crate::support::{
    Commit, EPOCH, Output, Repo, git_at_least, git_command, run, textmerge_command,
};

const DAY: i64 = 86_400;
const ZONES: [&str; 2] = ["UTC", "EST5EDT,M3.2.0,M11.1.0"];

fn at_epoch(mut command: Command, zone: &str, args: &[&str]) -> Output {
    run(command.env("GIT_TEST_DATE_NOW", EPOCH.to_string()).env("TZ", zone).args(args))
}

/// One line for each moment, in seconds after the pinned present, which is a Sunday at 12:26 UTC.
fn history(moments: impl IntoIterator<Item = i64>) -> Repo {
    let (mut repo, mut text, mut parent) = (Repo::new(), String::new(), String::new());
    let commits: Vec<_> = (moments.into_iter().enumerate())
        .map(|(number, moment)| {
            text += &format!("{number}\n");
            let name = format!("c{number}");
            Commit::new(&name, &std::mem::replace(&mut parent, name.clone()))
                .file("f", &text)
                .at(moment)
        })
        .collect();
    repo.import(commits).checkout(&parent);
    repo
}

#[test]
fn every_format_is_gits() {
    let days = [4000, 1830, 730, 400, 300, 69, 20, 13, 6, 4, 1].map(|days| -days * DAY);
    let repo = history(days.into_iter().chain([-36_000, -5400, -100, 6, 900, 2 * DAY]));
    let mut formats = vec![
        "iso",
        "iso8601-local",
        "rfc",
        "rfc2822-local",
        "short",
        "default",
        "local",
        "human",
        "human-local",
        "relative",
        "raw",
        "raw-local",
        "unix",
        "auto:short",
        "format:",
        "format",
        "format:%c|%x|%X|%r",
        "format:%s %z%Z %% %q %",
        "format-local:%F %T %Z %z",
        "format:%a %A %b %B %C %d %D %e %g %G %h %H %I %j %k %l",
        "format:%m %M %p %P %R %S %u %U %V %w %W %y",
        "format:%-d %_m %^b %Ey %5Y é",
    ];
    formats.extend(git_at_least(2, 45).then_some("iso-strict"));
    for (format, zone) in formats.into_iter().flat_map(|format| ZONES.map(|zone| (format, zone))) {
        let args = ["blame", "-l", "--date", format, "f"];
        let [ours, gits] =
            [textmerge_command, git_command].map(|c| at_epoch(c(repo.path()), zone, &args));
        assert_eq!((ours.status, ours.stdout), (gits.status, gits.stdout), "{format} in {zone}");
    }
}

#[test]
fn summer_time_needs_no_dates() {
    let repo = history([-60 * DAY, -240 * DAY]);
    let blame =
        at_epoch(textmerge_command(repo.path()), "CET-1CEST", &["blame", "--date=iso-local", "f"]);
    let blame = blame.success();
    assert!(
        blame.contains("2020-07-15 14:26:33 +0200") && blame.contains("2020-01-17 13:26:33 +0100"),
        "{blame}"
    );
}

#[test]
fn a_zone_that_git_passes_over_is_named() {
    let repo = history([0]);
    let said = |date| repo.textmerge(&["blame", "--since", date, "f"]).stderr.to_string();
    assert!(
        said("2020-01-01 12:00 Asia/Kolkata").starts_with("warning: unknown zone 'Asia/Kolkata'")
    );
    for date in ["2020-01-01T12:00Z", "12:00 on Tue 1st Sep", "12:00 two days ago", "12:00 pm PST"]
    {
        assert_eq!(said(date), "", "{date}");
    }
}

#[test]
fn since_reads_dates_as_git_does() {
    let mut dates = vec![
        "2020-09-01",
        "2020-09-01 03:00",
        "2020-09-01T03:00:00+05:30",
        "2020-09-01T03:00:00.5Z",
        "20200901T030000",
        "Tue, 1 Sep 2020 03:00:00 -0700",
        "Sep 1 03:00:00 2020 PDT",
        "2020-09-01 03:00 AST",
        "2020-09-01 03:00 nt",
        "2020-09-01 03:00 IDL",
        "2020-09-01 03:00 IST",
        "3 8 19",
        "31 13 Aug",
        "13/8/2020",
        "8.13",
        "1599000000",
        "@1599000000 +0100",
        "9/1/2020",
        "1.9.2020",
        "2020.09.01",
        "2020/9/1 3pm",
        "September 1",
        "1 Sep",
        "December 25",
        "August 2020",
        "Sep 1, 2019",
        "3.weeks",
        "3 weeks ago",
        "two days",
        "1 week 2 days ago",
        "36.hours.ago",
        "90 minutes",
        "1 month ago",
        "7 months",
        "1.year",
        "last week",
        "last friday",
        "2 sundays ago",
        "yesterday",
        "yesterday 6am",
        "midnight",
        "03:00",
        "now",
        "never",
        "nonsense",
        "",
    ];
    if git_at_least(2, 56) {
        dates.extend(["today", "noon yesterday", "tea", "noon", "yesterday tea", "today noon"]);
    }
    let repo = Repo::new();
    let pinned = dates.iter().map(|date| format!("--since={date}")).collect::<Vec<_>>();
    for zone in ZONES {
        let args: Vec<_> =
            ["rev-parse"].into_iter().chain(pinned.iter().map(String::as_str)).collect();
        let answers = at_epoch(git_command(repo.path()), zone, &args).success();
        let moments: Vec<i64> =
            answers.lines().map(|line| line["--max-age=".len()..].parse().unwrap()).collect();

        // With a commit at each of git's moments and one a second before, the boundary tells ours.
        let mut times: Vec<_> =
            moments.iter().flat_map(|m| [m - 1, *m]).filter(|&t| t > 99).collect();
        times.sort_unstable();
        times.dedup();
        let repo = history([99].iter().chain(&times).map(|time| time - EPOCH));
        for (since, moment) in pinned.iter().zip(moments) {
            let blame =
                at_epoch(textmerge_command(repo.path()), zone, &["blame", since, "HEAD", "f"]);
            let older = blame.success().lines().filter(|line| line.starts_with('^')).count();
            assert_eq!(
                older,
                1 + times.partition_point(|&time| time < moment),
                "{since} in {zone}"
            );
        }
    }
}
