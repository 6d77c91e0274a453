//! Links to commits on the web.

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::Repository;
use crate::git::ObjectId;

/// Each forge's host, or the first label of a host of one's own, and what precedes a commit's name.
const FORGES: [(&str, &str); 8] = [
    ("github", "commit"),
    ("gitlab", "-/commit"),
    ("gitea", "commit"),
    ("forgejo", "commit"),
    ("codeberg.org", "commit"),
    ("gitee.com", "commit"),
    ("git.sr.ht", "commit"),
    ("bitbucket.org", "commits"),
];

/// Whatever could end a link in Markdown or HTML is among these.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'%');

impl Repository {
    /// The web page of `commit`, if the remote that `git fetch` would use is on a known forge. The
    /// link holds no user name or password. Whether the commit was pushed is not checked.
    pub fn commit_url(&self, commit: ObjectId) -> Option<String> {
        let gix = self.gix();
        let remote = gix.find_default_remote(gix::remote::Direction::Fetch)?.ok()?;
        let url = remote.url(gix::remote::Direction::Fetch)?;
        let host = url.host()?.to_ascii_lowercase();
        let host = host.strip_prefix("ssh.").or(host.strip_prefix("altssh.")).unwrap_or(&host);
        let is_named =
            |name: &str| name == host || host.split_once('.').is_some_and(|h| h.0 == name);
        let (_, route) = FORGES.iter().find(|(name, _)| is_named(name))?;
        let (scheme, port) = match url.scheme {
            gix::url::Scheme::Http => ("http", url.port),
            gix::url::Scheme::Https => ("https", url.port),
            _ => ("https", None),
        };
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        let project = url.path.trim_with(|c| c == '/');
        let project = project.strip_suffix(b".git").unwrap_or(project);
        let [host, project] = [host.as_bytes(), project].map(|part| percent_encode(part, ESCAPED));
        Some(format!("{scheme}://{host}{port}/{project}/{route}/{commit}"))
    }
}
