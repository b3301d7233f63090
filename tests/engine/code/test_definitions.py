"""What each language's query finds. Expectations are "kind qualified.name", with "-" before what is not public."""

import ast
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.engine.code.test_whole_definitions import WHOLE
from tinyjuice.code.components import layout
from tinyjuice.code.definitions import find_definitions, find_structure
from tinyjuice.code.languages import LANGUAGES, language_for
from tinyjuice.code.regions import isolated
from tinyjuice.limits import MAX_NESTING
from tinyjuice.text.source import Source

REPOSITORY = Path(__file__).parents[3]

CASES = {
    "a.py": (
        "LIMIT = 1\nclass A:\n  size: int\n  def __eq__(s, o):\n    x = 1\n    def inner(): ...\n  def _hide(s): ...\n",
        "variable LIMIT, class A, field A.size, method A.__eq__, -function A.__eq__.inner, -method A._hide",
    ),
    "listed.py": (
        "__all__ = ['a', '_b']\ndef a(): ...\ndef _b(): ...\ndef c(): ...\n",
        "-variable __all__, function a, function _b, -function c",
    ),
    "a.js": (
        "function a() {}\nconst b = () => 1;\nexport class C { #p = 1; m() {} }\n"
        "D.prototype.e = function () {};\nexport { b };\n",
        "-function a, function b, class C, -field C.#p, method C.m, -method D.e",
    ),
    "common.cjs": (
        "function a() {}\nfunction b() {}\nmodule.exports = { a, c() {} };\n",
        "function a, -function b, constant module.exports, field module.exports.a, method module.exports.c",
    ),
    "a.ts": (
        "export interface I { a: string; f(): void }\ntype T = 1;\nexport enum E { X }\n"
        "export namespace N { export function g() {}\nfunction h() {} }\n",
        "interface I, field I.a, method I.f, -type T, enum E, variant E.X, namespace N, function N.g, -function N.h",
    ),
    "variance.ts": (
        "interface Box<in out T, in U> {}\ntype M = { [K in Keys]: 1 };\n",
        "-interface Box, -type M",
    ),
    "a.tsx": ("export const App = () => <b>hi</b>;\n", "function App"),
    "a.rs": (
        "pub struct S<T> {\npub a: T,\nb: u8 }\nimpl<T> S<T> {\npub fn new() {}\npub(crate) fn inner() {} }\n"
        "impl Drop for S<u8> {\nfn drop(&mut self) {} }\nmacro_rules! m { () => {} }\n",
        "struct S, field S.a, -field S.b, impl S, method S.new, -method S.inner, conformance S, method S.drop, "
        "-macro m",
    ),
    "a.go": (
        "package p\nconst Max = 1\ntype S[T any] struct {\nA int\nb int\n}\nfunc (s *S[T]) Do() {}\nfunc help() {}\n",
        "constant Max, struct S, field S.A, -field S.b, method S.Do, -function help",
    ),
    "a.c": (
        "#define MAX(a) a\ntypedef struct { int x; } point;\nstatic char *name(void) { int y; }\nint area(point p);\n",
        "macro MAX, type point, field point.x, -function name, function area",
    ),
    "a.h": (
        '#ifdef __cplusplus\nextern "C" {\n#endif\nLIB_API int open_it(void);\n#ifdef __cplusplus\n}\n#endif\n',
        "function open_it",
    ),
    "a.cpp": (
        "namespace n {\nclass LIB_EXPORT A {\npublic:\n~A();\nprivate:\nint x GUARDED_BY(mu);\n};\n"
        "template <class T>\nvoid B<T>::run() {}\n}\n",
        "namespace n, class n.A, method n.A.~A, -field n.A.x, function n.B.run",
    ),
    "hidden.cpp": (
        "class A {\nint x;\npublic:\nint y;\n};\nnamespace {\nvoid f() {}\n}\nvoid g() {}\nTEST(A, Adds) {}\n",
        "class A, -field A.x, field A.y, -function f, function g, -test TEST(A, Adds)",
    ),
    "conditional.cpp": (
        "namespace n {\nclass A {\npublic:\n  A(int x)\n    :\n#if !defined(B)\n    y(x),\n#endif\n    z(x) {\n"
        "    check(x);\n  }\n  void f() {}\nprivate:\n  int y;\n};\nclass C {\n};\n}\n",
        "namespace n, class n.A, method n.A.A, method n.A.f, -field n.A.y, class n.C",
    ),
    "branches.cs": (
        "#if X\n#endif\nclass A {\n#if NET\nvoid F() {}\n#else\n[Fact]\nvoid G() {}\n#endif\n}\n",
        "-class A, -method A.F, -method A.G",
    ),
    "wrapped.rs": ("use a;\ncfg_rt! {\n    pub fn spawn() {}\n}\n", "function spawn"),
    "one_line.ts": ("export function a() {} function b() {}\n", "function a, -function b"),
    "one_line.kt": (
        "class A\n@Inject constructor(val x: X) {\ncompanion object { const val N = 1 }\n}\n",
        "class A, extension A.companion, field A.companion.N",
    ),
    "returned.lua": (
        "local function a() end\nlocal function b() end\nreturn { a = a, c = function() end }\n",
        "function a, -function b, function c",
    ),
    "schema.ex": (
        'defmodule U do\nschema "u" do\nfield :name, :string\nend\nend\n',
        "module U, field U.name",
    ),
    "spec.rb": ("describe A do\nLIMIT = 1\nend\n", "-test A, -constant A.LIMIT"),
    "I.java": ("public interface I {\nprivate void f() {}\n}\n", "interface I, -method I.f"),
    "tsconfig.json": ('{"a": [1,],\n"b": 2,\n}\n', "key a, key b"),
    "pasted.md": ("#\xa0Getting\xa0started\n", "section Getting started"),
    "unnamed.sql": ("CREATE INDEX ON a (id);\n", "index a.index"),
    "a.php": (
        "<?php\nclass A {\nconst X = 1;\nprivate $y;\npublic function f() {}\n}\nfunction g() {}\n",
        "class A, constant A.X, -field A.y, method A.f, function g",
    ),
    "A.java": (
        "public class A {\nint x;\npublic A() {}\npublic interface I {\nvoid f();\n}\nrecord R(int a) {}\n}\n",
        "class A, -field A.x, method A.A, interface A.I, method A.I.f, -class A.R",
    ),
    "A.cs": (
        "namespace N;\npublic class A {\npublic int P { get; set; }\nvoid F() {}\npublic enum E { X }\n}\n",
        "namespace N, class N.A, property N.A.P, -method N.A.F, enum N.A.E, variant N.A.E.X",
    ),
    "a.rb": (
        "module M\nclass A\nattr_reader :x\ndef self.make; end\nprivate\ndef hide; end\nend\ndef open; end\nend\n",
        "module M, class M.A, field M.A.x, method M.A.make, -method M.A.hide, function M.open",
    ),
    "a.kt": (
        "class A {\nprivate val x = 1\ncompanion object {\nfun of() = A()\n}\n}\ninterface I\nfun String.g() {}\n",
        "class A, -field A.x, extension A.companion, method A.companion.of, interface I, function g",
    ),
    "platform.kt": ("@OptIn(U::class)\nactual class C {\nfun f() {\n}\n}\n", "class C, method C.f"),
    "a.swift": (
        "public struct S {\nvar x = 1\npublic init() {}\n}\npublic protocol P {\nfunc f()\n}\n"
        "extension S {\npublic func g() {}\n}\n",
        "struct S, -field S.x, method S.init, interface P, method P.f, extension S, method S.g",
    ),
    "a.scala": (
        "trait T {\ndef f: Int\n}\nobject O {\nprivate val x = 1\ndef g = 2\n}\n",
        "trait T, method T.f, class O, -field O.x, method O.g",
    ),
    "a.sh": (
        "NAME=x\nbuild() {\nlocal y=1\n}\nfunction _tidy {\n:\n}\n",
        "variable NAME, function build, -function _tidy",
    ),
    "a.lua": (
        "local M = {}\nlocal function a() end\nfunction M:b() end\nM.c = function() end\n",
        "-variable M, -function a, method M.b, method M.c",
    ),
    "a.ex": (
        "defmodule A.B do\n@type t :: 1\ndef f(x) when x do\n1\nend\ndefp g, do: 2\nend\n",
        "module A.B, type A.B.t, function A.B.f, -function A.B.g",
    ),
    "a.zig": (
        'pub const S = struct {\na: u8,\npub fn f() void {}\n};\nfn g() void {}\ntest "adds" {}\n',
        "struct S, field S.a, method S.f, -function g, -test adds",
    ),
    "a.json": ('{\n// note\n"a": {"b": 1},\n"c": [{"d": 2}]}\n', "key a, key a.b, key c, key c.d"),
    "a.yml": ("a:\n  - b: 1\nc: |\n  d: text\n", "key a, key a.b, key c"),
    "a.toml": ("a = 1\n[b.c]\nd = 2\n[[e]]\n", "key a, table b.c, key b.c.d, table e"),
    "a.md": (
        "---\n# front: matter\n---\n# A #\n```sh\n# comment\n```\n\nB\n---\n### C#\n# D\n",
        "section A, section A.B, section A.B.C#, section D",
    ),
    "dump.sql": (
        "CREATE TABLE `a` (\n`id` int,\nKEY `k` (`id`)\n);\nINSERT INTO `a` VALUES ('it\\'s;');\nDELIMITER //\n"
        "CREATE PROCEDURE p()\nBEGIN\nSELECT 1;\nEND //\nDELIMITER ;\nCREATE INDEX i ON a (id);\n",
        "table a, column a.id, column a.constraint, function p, index a.i",
    ),
    "batches.sql": (
        "CREATE TABLE [dbo].[a] (\n[id] int\n)\nINSERT a VALUES (1)\nALTER TABLE a ADD b int\nGO\n",
        "table dbo.a, column dbo.a.id, table a",
    ),
    "routines.sql": (
        "DELIMITER $$\nDROP PROCEDURE p$$\nCREATE PROCEDURE p()\nBEGIN\nSELECT 1;\nEND$$\nCREATE TABLE t (a int)$$\n",
        "function p, table t",
    ),
    "setup.vue": (
        '<template>\n  <template v-if="a > b"><i /></template>\n</template>\n<!-- <script>old()</script> -->\n'
        '<script setup lang="ts" generic="T extends A<B>">\nconst props = defineProps<{ size: T }>()\n'
        "defineEmits(['close'])\nconst open = defineModel()\nfunction show() {}\nfunction hide() {}\n"
        "defineExpose({ show })\n</script>\n",
        "region template, region script, interface props, field props.size, interface defineEmits, interface open, "
        "function show, -function hide, interface defineExpose",
    ),
    "options.vue": (
        "<script>\nexport default {\n  props: { size: Number },\n  methods: { show() {} },\n}\n</script>\n",
        "region script, constant default, interface default.props, field default.props.size, field default.methods, "
        "method default.methods.show",
    ),
    "a.svelte": (
        "<script>\nexport let size;\nlet { a } = $props();\n$: twice = size * 2;\n</script>\n\n"
        "{#snippet row(x)}\n<b>{x}</b>\n{/snippet}\n",
        "region script, variable size, interface $props, -variable twice, region template, -function row",
    ),
    "a.astro": (
        "---\ninterface Props { title: string }\nconst { title } = Astro.props;\n---\n<main>\n"
        '  <script type="application/ld+json">{"a": 1}</script>\n  <script>function go() {}</script>\n</main>\n',
        "region frontmatter, interface Props, field Props.title, interface Astro.props, region template, "
        "region script, region script, -function go",
    ),
    "a.dart": (
        "import 'a.dart';\ntypedef Json = Map<String, int>;\nconst _max = '}${b('{')}${c ? '' : ''}';\n"
        "@immutable\nabstract base class A<T extends B<T>> with C {\n  A.empty() : a = {}, b = 1 {}\n"
        "  final void Function(int) onTap;\n  (int, int) pair<U>() => (1, 2);\n  int get size => 1;\n"
        "  bool operator ==(Object o) => true;\n}\nenum E { x(1), y(2); const E(int n); }\n"
        "extension Twice on int {\n  int _twice() => 2;\n}\nvoid main() {\n  test('adds', () {});\n}\n",
        "type Json, -variable _max, class A, method A.empty, field A.onTap, method A.pair, property A.size, "
        "method A.operator ==, enum E, variant E.x, variant E.y, method E.E, extension Twice, -method Twice._twice, "
        "function main, -test main.adds",
    ),
    "a.hs": (
        "module A (T (..), go', (<+>)) where\ndata T = A { size :: Int } | B\ngo :: Int\ngo = 1\ngo' :: T -> Int\n"
        "go' B = 0\ngo' _ = 1\na <+> b = a\nclass C a where\n  m :: a\ninstance Eq a => C [a] where\n  m = []\n",
        "type T, variant T.A, field T.A.size, variant T.B, -function go, function go', function <+>, -interface C, "
        "-method C.m, conformance C [a], method C [a].m",
    ),
    "a.tf": (
        'variable "region" {\n  type = string\n}\nlocals {\n  tags = {}\n}\ndata "aws_region" "here" {}\n'
        'resource "aws_s3_bucket" "logs" {\n  dynamic "rule" {\n  }\n}\nmodule "vpc" {}\noutput "id" {}\n',
        "struct var.region, field var.region.type, -interface locals, -field local.tags, -struct data.aws_region.here, "
        "-struct aws_s3_bucket.logs, -field aws_s3_bucket.logs.rule, -struct module.vpc, struct output.id",
    ),
    "a.scss": (
        "@use 'a';\n$gap: 4px;\n/* } */\n@mixin card($a) { b: url(//c/{); }\n.a,\n.b-#{$c} {\n  &:hover { d: '{' }\n}\n"
        "@media (width > 1px) { .a { --e: 1 } }\n@keyframes spin { to { f: 1 } }\n",
        "variable $gap, function card, rule .a, .b-#{$c}, rule .a:hover, .b-#{$c}:hover, rule @media (width > 1px), "
        "rule .a, variable --e, function spin",
    ),
    "a.xml": (
        '<?xml ?>\n<a>\n<!-- <old> -->\n<b name="x" when="1 > 0"/>\n<c><id>y</id><![CDATA[<d>]]></c>\n</a>\n',
        "key a, key a.b[x], key a.c[y], key a.c[y].id",
    ),
}


def summary(text, name):
    found = find_definitions(text, language_for(name))
    return ", ".join(f"{'-' * (not each.is_public)}{each.kind} {each.qualified_name}" for each in found)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_definitions(name, line_end):
    text, expected = CASES[name]
    text = text.replace("\n", line_end)
    assert summary(text, name) == expected
    assert not find_structure(Source(text), language_for(name)).damage


def test_a_script_keeps_its_lines_and_columns():
    source = Source("<template>\n<b>é</b>\n</template>\n<script>let a\nfunction f() {\n}\n</script>\n")
    (script,) = isolated(source, layout(source, language_for("a.vue")).regions).values()
    assert script.lines == ["", "", "", "        let a", "function f() {", "}"]
    function = find_definitions(source.text, language_for("a.vue"))[-1]
    assert (function.name, function.first, function.last, function.parent.name) == ("f", 4, 5, "script")


def test_every_language_has_a_case():
    assert {language_for(name) for name in [*CASES, *(name for name, *_ in WHOLE), "a.ipynb"]} == set(LANGUAGES)


def test_threads_get_the_same_answers():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda name: summary(CASES[name][0], name), [*CASES] * 2))
    assert found == [expected for _, expected in CASES.values()] * 2


def test_python_agrees_with_ast():
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    for path in (REPOSITORY / "engine/tinyjuice/code").glob("*.py"):
        text = path.read_text("utf-8")
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
        found = find_definitions(text, language_for(path.name))
        assert {(node.name, node.lineno, node.end_lineno) for node in nodes} == {
            (each.name, each.header_first + 1, each.last + 1)
            for each in found
            if each.kind in ("function", "method", "class")
        }


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.py", "x\n@a\n@b(\n1)\ndef f(\n  y,\n):\n  # note\n  return y\n", (1, 4, 6, 8)),
        ("a.rs", "\n#[inline]\nfn f<T>()\nwhere T: Copy\n{\n}\n", (1, 2, 3, 5)),
        ("A.java", "@A\n@B(1)\nclass A\n  extends C {\n}\n", (0, 2, 3, 4)),
        ("a.ts", "@Component({\n})\nexport class A {\n}\n", (0, 2, 2, 3)),
        ("A.cs", "namespace N;\nclass A {\n}\n", (0, 0, 0, 2)),
        ("a.cpp", "template <class T>\nT f(T a)\n{\n}\n", (0, 1, 1, 3)),
        ("a.vue", "\n<template\n>\n<template>\n</template>\n</template>\n<style></style>\n", (1, 1, 2, 5)),
        ("a.svelte", "\n<p>\n</p>\n\n<style>\n</style>\n", (1, 1, 1, 2)),
        ("a.ex", "@spec f(1) :: 1\ndef f(a) do\na\nend\n", (0, 1, 1, 3)),
    ],
)
def test_decorators_header_and_body(name, text, lines):
    found = find_definitions(text, language_for(name))[0]
    assert (found.first, found.header_first, found.header_last, found.last) == lines


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("SRC\\Main.PY", "", "python"),
        ("app/Gemfile", "", "ruby"),
        ("bin/deploy", "#!/usr/bin/env python3\n", "python"),
        ("bin/deploy", "#!/bin/sh\n", "bash"),
        ("Till.h", "#import <Foundation/Foundation.h>\n@interface Till : NSObject\n", "objective-c"),
        ("till.h", "/* See the @interface below */\n", "cpp"),
        ("build.log", "", None),
        ("python", "", None),
    ],
)
def test_language_for(path, text, expected):
    language = language_for(path, text)
    assert (language and language.name) == expected


def test_unclosed_snippets_have_doubtful_ends_and_nest_only_so_far():
    text = "{#snippet shut()}\n{/snippet}\n" + "{#snippet ajar()}\n" * (MAX_NESTING * 2)
    _, shut, *ajar = find_definitions(text, language_for("a.svelte"))
    assert shut.has_sure_end
    assert [each.has_sure_end for each in ajar] == [False] * MAX_NESTING
