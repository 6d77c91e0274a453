//! Every form of `-L`.

use super::agree_on_each;
use crate::support::{Repo, assert_exits_alike, git_at_least};

const SOURCE: &str = "int one(void)\n{\n\treturn 1;\n}\n\nint two(void)\n{\n\treturn a+b/2;\n}\n\
    \nlabel:\nint end[*];\n";

fn source() -> Repo {
    let mut repo = Repo::new();
    repo.chain(&[SOURCE]);
    repo
}

#[test]
fn numbers_and_offsets() {
    let forms =
        "3 3, ,3 , 3,3 3,8 8,3 3,+2 8,-3 2,-9 3,99 99,3 12 +2 ,+1 ,+3 ,-2 1,99999999999999999999";
    agree_on_each(&source(), "blame -p -L {} f", forms.split(' '));
    let outside = "13 0 -1 3,+0 ,0 99999999999999999999";
    agree_on_each(&source(), "blame -p -L {} f=>128", outside.split(' '));
    agree_on_each(&source(), "blame -p -L {} f=>129", ["x", "3,x", "3,4,5", "^3"]);
    for (range, status) in [("-L 2,3", 0), ("-L2, 3", 0), ("-L2 ,3", 129)] {
        assert_exits_alike(source().path(), &["blame", "-p", range, "f"], b"", |_| status);
    }
    let mut empty = Repo::new();
    agree_on_each(
        empty.chain(&[""]),
        "blame -p -L {} f",
        [",", "1=>128", ",1=>128", "/^/=>128", ":x=>128"],
    );
}

#[test]
fn patterns_are_posix_basic() {
    let patterns = r"two ^} ^$ r.*[0-9]; o\(n\)e a+b on\+e tw\?o label\|two b\/2 \<end\> \bend
        [[:upper:][:digit:]]; [^a-z]\{3\}$ [^a-z]\{,1\}[]] \[\*] *] \(i\).*\1 \w\W\s \(^}\)";
    agree_on_each(&source(), "blame -p -L /{}/,+1 f", patterns.split_whitespace());
    let absent_or_broken =
        r"on+e ^*x \(.\)\(.\).*\2\1 e$\|x absent \( \) [a [z-a] a\{2 \1 [[:odd:]]";
    agree_on_each(&source(), "blame -p -L /{}/,+1 f=>128", absent_or_broken.split(' '));
}

#[test]
fn a_pattern_is_looked_for_after_the_range_before() {
    let ranges = [
        "-L/one/,/^}/",
        "-L/int/,/int/",
        "-L,/two/",
        "-L7,9 -L1,2 -L2,4",
        "-L4,4 -L/return/,+1",
        "-L4,4 -L^/return/,+1",
        "-L1 -L/int/=>128",
        "-L:two -L:one=>128",
        "-L:two -L^:one",
    ];
    agree_on_each(&source(), "blame -p {} f", ranges);
}

#[test]
fn functions_follow_the_diff_driver() {
    let repo = source();
    let agree = |found: &str, absent: &str| {
        agree_on_each(&repo, "blame -p -L :{} f", found.split(' '));
        agree_on_each(&repo, "blame -p -L :{} f=>128", absent.split(' '));
    };
    agree("one t.o end label", "return absent");
    agree_on_each(&repo, "blame -p -L :{} f=>129", ["", "one:b"]);
    repo.write(".gitattributes", "f diff=cpp\n");
    agree("one t.o end", "return label");
    repo.write(".gitattributes", "f diff=basic\n")
        .config("diff.basic.funcname", r"^\(int o\|label\)");
    agree("one label", "two end");
    repo.write(".gitattributes", "f diff=extended\n")
        .config("diff.extended.xfuncname", "!two\n^(int|\t)");
    agree("one return end", "two label");
}

/// Lines that some drivers take for headings and others do not.
const HEADINGS: &str = r#"procedure Run is|  function F return T renames G;
with Ada.Text_IO;|  TASK body T is
run() {|  function run {|function|@article{key,|public:|::ns::f()|$x = 1
  public static List<T> Run(int a)|  if (x)|  return f(x)|  string Name { get }|  int x = 1
  sealed class A : B|namespace N|a:hover {|  color: red;|#id,|/ {|  &node {|  x = <1>
  defp run do|  test "it" do|  END PROGRAM main|  real function f(x)|C comment|! function f
INT. HOUSE|.SCENE|func (r R) Run() {|type T struct {|type N int|  <h2 id="x">T</h2>|<h7>|[core]|[]
  void run(int a) {|  run(a);|  final record P(int x) {|  override fun run() {|  ## Title|    # code
%% cell|classdef A|- (void)run {|@interface A|class procedure T.Run;|  T = record|implementation
sub run {|sub run;|sub run($x) : lvalue {|BEGIN {|=head1 NAME|package A;|  private function run()
  trait T|  async def run():|  define = 1|  run <- function(x) {|  module A
pub(crate) async fn run<T>() {
mod a;|impl<T> A {|macro_rules! m {|(define (f x)|   (define x 1)|  (DEFUN f)|   (let ((x 1))
  @objc private func run() {|  init?(x: Int)|\subsection*{T}|\begin{x}"#;

#[test]
fn built_in_drivers_take_gits_lines_for_headings() {
    let mut drivers: Vec<_> =
        "ada bibtex css dts elixir fortran fountain golang html kotlin markdown \
        matlab objc pascal perl php python ruby rust tex unknown"
            .split(' ')
            .collect();
    if git_at_least(2, 56) {
        drivers.extend(["bash", "cpp", "csharp", "ini", "java", "r", "scheme", "swift"]);
    }
    let text = HEADINGS.replace('|', "\n") + "\n";
    let mut repo = Repo::new();
    repo.chain(&[&text]);
    for driver in drivers {
        repo.write(".gitattributes", format!("f diff={driver}\n"));
        // Each further range takes the next function, so the ends of all of them show.
        let mut args = vec!["blame", "-sl", "f", "-L:."];
        let past_the_last = |blame: &[u8]| if blame.is_empty() { 128 } else { 0 };
        while assert_exits_alike(repo.path(), &args, b"", past_the_last).status == 0
            && driver != "unknown"
        {
            args.extend(std::iter::repeat_n("-L:.", 1 + args.len() / 8));
        }
    }
}

#[test]
fn a_search_ends_at_a_nul() {
    let mut repo = Repo::new();
    repo.chain(&["one\n\0\ntwo\nthree\n"]);
    agree_on_each(
        &repo,
        "blame -s {} f",
        ["-L/two/=>128", "-L:two=>128", "-L/one/", "-L3,/three/"],
    );
}
