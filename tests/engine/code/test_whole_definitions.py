"""A definition runs to its true end, or is marked as one whose end is a guess."""

import pytest

from tinyjuice.code.definitions import find_definitions
from tinyjuice.code.languages import language_for
from tinyjuice.code.symbols import named

# A file, a symbol, and a text in which «these marks» surround the lines that the symbol must give.
WHOLE = [
    ("a.dart", "A.f", "class A {\n«  Future<int> f({\n    int a = 2,\n  }) async {\n    g();\n  }»\n  int b;\n}\n"),
    ("a.dart", "f", "«int f(int a) =>\n    switch (a) {\n  1 => 2,\n};»\nint b = 1;\n"),
    ("a.dart", "A.A", "class A {\n«  A(int a)\n      : b = {a},\n        c = 1 {\n    g();\n  }»\n}\n"),
    ("a.dart", "f", "«String f() {\n  return '''\n}\n''';\n}»\nint b = 1;\n"),
    ("damaged.dart", "f", "«Future<T> f<T>({\n  int a = 2,\n}) async {\n  g();\n}»\nvoid h() {\n"),
    (
        "a.hs",
        "f",
        "g = 1\n«f :: Int\n  -> Int\nf 0 = 1\n-- the rest\nf n = go\n  where\n    go = 2»\n\n-- | Next\nh = 1\n",
    ),
    ("a.hs", "f", "«f :: Int\n#if A\nf = 1\n#else\nf = 2»\n#endif\n"),
    ("synonyms.hs", "P", "«pattern P :: T\npattern P a b c d =\n  T a b c d»\nf = 1\n"),
    ("synonyms.hs", "(:>)", "«pattern (:>) :: T\npattern a :> b =\n  T a b»\nf = 1\n"),
    ("a.hs", "f", "«f :: Int -> Int\nf n\n  | n > 0 = 1\n  | otherwise = 2»\nh = 1\n"),
    ("a.hs", "<+>", "«(<+>) :: T\n(T a) <+> b = a\na <+> b =\n  b»\nh = 1\n"),
    ("a.hs", "g", "«f, g :: Int»\nf = 1\n«g = 2»\n"),
    ("a.hs", "Eq T", "«instance Eq T where\n  a == b = True»\n\n{- | Next,\nat length -}\nh = 1\n"),
    ("a.tf", "aws_iam_policy.a", '«resource "aws_iam_policy" "a" {\n  policy = <<EOF\n}\nEOF\n}»\nlocals {}\n'),
    ("a.groovy", "f", "«Map f(String a,\n      int b = 2)\n    throws IOException\n{\n  g()\n}»\nh()\n"),
    ("a.groovy", "f", '«def f() {\n  sh """\nmake\n"""\n}»\nh()\n'),
    ("a.pl", "f", "«sub f\n{\n  print <<END;\nUsage: }\nEND\n  return $#a;\n}»\n\n=pod\n\nsub f {\n\n=cut\n"),
    ("a.pl", "f", "«sub f {\nmy $a = 1;\nreturn $a;\n}»\nf();\n"),
    ("a.r", "read.all", "«read.all <- function(\n  path,\n  n = 2\n) {\n  path\n}»\nx <- 1\n"),
    ("a.r", "f", "«f <-\nfunction(a)\n{\n  a\n}»\nx <- 1\n"),
    ("a.jl", "M", "«module M\nf(a) = a[end]\nfunction g()\n  [x for x in y if x]\nend\nend»\nh() = 1\n"),
    (
        "a.jl",
        "push!",
        "«function Base.push!(\n    a,\n) where {T}\n    a\nend»\nx = 1\n«push!(a,\n      b) =\n    a»\n",
    ),
    (
        "a.m",
        "f",
        "@interface A\n«- (void)f:(int)a;»\n@end\n@implementation A\n«- (void)f:(int)a\n  b:(int)b\n{\n}»\n@end\n",
    ),
    ("a.m", "A", "@protocol B;\n«@implementation A\n\n- (void)f {\n}\n\n@end»\nint b;\n"),
    ("a.m", "f", "static int f(int a);\n«static int f(int a)\n{\n  return a;\n}»\n"),
    ("a.nim", "f", "«proc f*(a: int): int»\nvar b = 1\n«proc f*(\n  a: int\n): int =\n  a»\necho 1\n"),
    (
        "a.sol",
        "A.f",
        "contract A {\n«  function f(\n    uint a\n  )\n    external\n    returns (uint)\n  {\n    g();\n  }»\n}\n",
    ),
    (
        "a.proto",
        "Get",
        "service S {\n«  rpc Get(A)\n      returns (B) {\n    option a = 1;\n  }»\n  rpc Put(A) returns (B);\n}\n",
    ),
    ("a.ps1", "Get-It", '«Function Get-It\n{\n<#\n.SYNOPSIS\n}\n#>\nparam($a)\n"C:\\"\n}»\nGet-It\n'),
    ("a.fs", "f", "«let rec f\n    (a: int)\n    : int =\n    g a»\n\nlet b = 1\n"),
    ("a.fs", "T", "«type T =\n| A\n| B»\n\nlet b = 1\n"),
    ("a.cr", "A.ok?", "class A\n«  def ok?(\n    a,\n  )\n    return if a\n    g\n  rescue\n    false\n  end»\nend\n"),
    ("overloads.ts", "f", "«function f(a: string): void;\nfunction f(a: number): void;\nfunction f(a) {\n  g();\n}»\n"),
    ("prototype.c", "f", "«int f(int a);»\nint b;\n«int f(int a)\n{\n  return a;\n}»\n"),
    ("damaged.ts", "f", "«function f(\n  a: number,\n): void {\n  const b = = (;\n  g();\n}»\nfunction h() {}\n"),
    ("damaged.java", "f", "class A {\n«  int f(int a) @@ throws B\n  {\n    g();\n  }»\n}\n"),
    ("damaged.c", "f", "«int f(int a) ACQUIRES(a) 1\n{\n  return a;\n}»\n"),
]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()], ids=["lf", "crlf"])
@pytest.mark.parametrize(("name", "symbol", "marked"), WHOLE)
def test_a_symbol_gives_all_its_lines(name, symbol, marked, save):
    expected, is_inside = set(), False
    for index, line in enumerate(marked.split("\n")):
        if is_inside := is_inside or "«" in line:
            expected.add(index)
        is_inside &= "»" not in line
    found = named(find_definitions(save(marked.replace("«", "").replace("»", "")), language_for(name)), symbol)
    assert {line for each in found for line in range(each.first, each.last + 1)} == expected
    assert all(each.has_sure_end for each in found) or name.startswith("damaged")


@pytest.mark.parametrize(
    ("name", "symbol", "text"),
    [
        ("a.groovy", "f", "def f(a) {\nif (a) {\ng()\n"),
        ("a.dart", "f", "void f() {\ng();\n"),
        ("a.jl", "f", "function f(a)\na\n"),
        ("a.py", "f", "def f(a,\nreturn [a\n"),
        ("a.css", ".a", ".a {\n  b: 1;\n"),
        ("a.xml", "b", "<a>\n<b>\n</a>\n"),
    ],
)
def test_an_end_that_cannot_be_known_is_marked(name, symbol, text):
    (found,) = named(find_definitions(text, language_for(name)), symbol)
    assert not found.has_sure_end


@pytest.mark.parametrize(("name", "symbol", "marked"), [case for case in WHOLE if case[0] in ("a.hs", "a.tf")])
def test_the_fallback_agrees_with_the_grammar(monkeypatch, name, symbol, marked):
    monkeypatch.setattr("tinyjuice.code.definitions.MAX_PARSE_CHARS", -1)
    test_a_symbol_gives_all_its_lines(name, symbol, marked.replace("«f, g :: Int»", "«g :: Int»"), str)


def test_a_prototype_beside_a_syntax_error_has_a_sure_end():
    (found,) = named(find_definitions("int f(int a);\n@ @\n", language_for("a.c")), "f")
    assert found.has_sure_end
