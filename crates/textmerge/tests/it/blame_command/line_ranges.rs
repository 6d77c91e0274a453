//! Every form of `-L`.

use super::{agree_on_each, output};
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

/// Each driver, with lines that are headings to it, and after `//` lines that are not.
const HEADINGS: &str = r#"ada procedure Run is¦  TASK body T is // with Ada.Text_IO;¦  function F renames G;
bash run() {¦  function run { // run now¦function
bibtex @article{key, //   title = {T},
cpp int run(void)¦::ns::f()¦struct a { // public:¦  run();¦#include <a>
csharp   public static List<T> Run(int a)¦  sealed class A : B¦namespace N //   if (x)¦  return f(x¦  int x = 1;
css a:hover {¦#id, //   color: red;¦}
dts / {¦  &node {¦  cpu0: cpu@0 { //   x = <1>;¦  };
elixir   defp run do¦  test "it" do //   default = 1¦  end
fortran PROGRAM main¦  real function f(x) // C function f¦! function f¦  module procedure f
fountain INT. HOUSE¦.SCENE // Interesting.¦...and so
golang func (r R) Run() {¦type T struct { // type N int
html   <h2 id="x">T</h2> // <h7>¦<head>
ini [core] // []¦a = [b]
java   void run(int a) {¦  final class P { //   run(a);¦  return f(a,¦  if (a) {
kotlin   override fun run() {¦data class A( //   funny()
markdown   ## Title //     # code¦#tag
matlab %% cell¦classdef A¦function y = f(x) // % comment¦functions(f)
objc - (void)run {¦@interface A¦static int run(void) { //   return f(x¦@end
pascal class procedure T.Run;¦  T = record¦implementation //   x := 1;¦begin
perl sub run {¦BEGIN {¦=head1 NAME¦package A; // sub run;¦subtract();
php   private function run()¦  trait T //   $f = function () {
python   async def run():¦class A: //   define = 1
r run <- function(x) { // x <- f(1)
ruby   module A¦  def run //   define_method :a
rust pub(crate) async fn run<T>() {¦impl<T> A {¦macro_rules! m { // mod a;¦  let f = 1;
scheme (define (f x)¦   (define x 1) //    (let ((x 1))
swift   @objc private func run() {¦  init?(x: Int) { //   let x = 1¦  self.init()
tex \subsection*{T} // \begin{x}
unknown run¦$x = 1 //   run¦# comment"#;

#[test]
fn built_in_drivers_know_their_headings() {
    let newer = ["bash", "cpp", "csharp", "ini", "java", "r", "scheme", "swift"];
    for row in HEADINGS.lines() {
        let (driver, rest) = row.split_once(' ').unwrap();
        let (headings, others) = rest.split_once(" // ").unwrap();
        let function = |heading| format!("{heading}\n{}\n", others.replace('¦', "\n"));
        let functions: Vec<_> = headings.split('¦').map(function).collect();
        let mut repo = Repo::new();
        repo.chain(&[format!("\n\n{}", functions.join("\n"))]);
        repo.write(".gitattributes", format!("f diff={driver}\n"));
        let mut start = 3;
        for function in &functions {
            // A function is looked for after the range before it.
            let line = format!("blame -sl -L{0},{0} -L:. f", start - 1);
            let shown = output(&repo, &line);
            let texts = shown.lines().map(|line| line.split_once(") ").unwrap().1);
            assert_eq!(texts.collect::<Vec<_>>().join("\n").trim(), function.trim(), "{driver}");
            if !newer.contains(&driver) || git_at_least(2, 56) {
                repo.assert_agrees(&line);
            }
            start += function.lines().count() + 1;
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
