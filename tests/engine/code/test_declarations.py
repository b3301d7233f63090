"""Search and the fallback outline read a declaring line, and find the end of its block, in the same way."""

import re

import pytest

from tinyjuice.code.declarations import PROTOTYPE, block_declared_in, declaration_in, declaring_pattern
from tinyjuice.code.fallback import guess
from tinyjuice.code.indentation import guess_around
from tinyjuice.code.languages import language_for
from tinyjuice.text.source import Source


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("pub(crate) async fn run(", "run"),
        ("func (s *Server) run() {", "run"),
        ("fun <T> run(task: T) {", "run"),
        ("function Server:run()", "run"),
        ("function Get-Item {", "Get-Item"),
        ("rpc Run(Request) returns (Reply);", "Run"),
        ("run: function (port) {", "run"),
        ("const run = async (port) => {", "run"),
        ("static int run(int port) {", "run"),
        ("defer() {", "defer"),
        ("type Server struct {", "Server"),
        ("class Server:Base {", "Server"),
        ("public record Server(int port) {", "Server"),
        ("sealed class Shape permits Circle {", "Shape"),
        ("with open(path) as file:", None),
        ("switch value.Kind() {", None),
        ("foreach($ports as $port) {", None),
        ("go func() {", None),
        ("# define the port", None),
        ("struct point origin;", None),
        ("object files are linked", None),
    ],
)
def test_search_and_outline_name_the_same_thing(line, name):
    searched, outlined = declaration_in(line), block_declared_in(line)
    assert (searched and searched.name) == name
    assert (outlined and outlined[0]) == name


@pytest.mark.parametrize(
    ("line", "declared"),
    [
        ("base mixin class Server {", ("Server", "class")),
        ("defmodule App.Server do", ("App.Server", "class")),
        ("interface Token is Owned {", ("Token", "class")),
        ("message Request {", ("Request", "class")),
        ("impl Display for Server {", ("Display", "class")),
        ("value: function run() {", ("run", "function")),
        ("Server::~Server()", ("Server::~Server", "call")),
        ("test('runs', () {", ("test", "call")),
    ],
)
def test_an_outline_takes_more_than_search_does(line, declared):
    assert block_declared_in(line) == declared


@pytest.mark.parametrize(
    ("block", "after"),
    [
        ("fn f<T>(t: T)\nwhere\n    T: Copy,\n{\n    t\n}\n", "fn g() {}\n"),
        ("void f({\n  int a,\n}) {\n  a;\n}\n", "int b;\n"),
        ("int f(void)\n{\n  goto out;\nout:\n#if A\n  a();\n#endif\n}\n", "int b;\n"),
        ("class A {\npublic:\n  int a;\n};\n", "int b;\n"),
        ("def f():\n    pass\n    # still f\n", "try:\n    import a\nfinally:\n    pass\n"),
        ("def f():\n    pass\n", "\n# about g\ndef g():\n    pass\n"),
        ("def f():\n    pass\n", "end = 1\n"),
        ("function f()\n  a()\nend -- f\n", "f()\n"),
    ],
)
def test_search_and_outline_end_a_block_on_the_same_line(block, after):
    lines, last = (block + after).splitlines(), block.count("\n") - 1
    assert guess(Source(block + after), language_for("a.c"))[0].last == last
    assert guess_around(lines, 1)[0].last == last


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('resource "aws_s3_bucket" "logs" {', "logs"),
        ('variable "region" {', "region"),
        ("parseJSON :: Value -> Parser a", "parseJSON"),
        ("newtype Parser a = Parser", "Parser"),
        ("class (Eq a) => Keyed a where", "Keyed"),
        ("mixin Logs on Base {", "Logs"),
        ("  int get port => 80;", "port"),
        ("  int twice(int port) => port * 2;", "twice"),
        ("@mixin card-body($size) {", "card-body"),
        (".card-body {", "card-body"),
        ("  --main-gap: 4px;", "main-gap"),
        ('  <string name="title">Shop</string>', "title"),
    ],
)
def test_search_finds_and_knows_a_declaring_line(line, name):
    assert declaration_in(line).name == name
    assert declaration_in(line).strength > PROTOTYPE
    assert re.search(declaring_pattern(name).replace("(?-u:", "(?a:"), line)


def test_a_macro_does_not_hold_the_next():
    found = guess(Source("#define A(x) \\\n  (x)\n#define B 2"), language_for("a.m"))
    assert [(each.qualified_name, each.last) for each in found] == [("A", 1), ("B", 2)]


def test_a_macro_ends_with_its_backslashes():
    found = guess(Source("#define A(x) \\\n  (x) \\\n\ntypedef enum {\n  B\n} b;\n"), language_for("a.c"))
    assert (found[0].name, found[0].last) == ("A", 1)


def test_keys_are_not_taken_for_labels_or_keywords():
    found = guess(Source("a:\n  b: 1\nwhere:\n  c: 1\nend: 2"), language_for("a.yaml"))
    assert [(each.name, each.last) for each in found if not each.parent] == [("a", 1), ("where", 3), ("end", 4)]
