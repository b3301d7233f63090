"""In each sample, a mark before a word says what that mention is. A mention with no mark must not be found."""

import re

import pytest

from tinyjuice.code.in_process import parse_in_process
from tinyjuice.code.languages import language_for
from tinyjuice.code.model import MAX_REFERENCES, Reference
from tinyjuice.code.references import structure_with_references
from tinyjuice.errors import DeclinedError
from tinyjuice.limits import MAX_PARSE_CHARS

ROLES = {"Ⓓ": "definition", "Ⓒ": "call", "Ⓘ": "import", "Ⓔ": "extends", "Ⓤ": "use"}
SAMPLES = {
    "a.py": '''from a.ⒾN import ⒾN as Ⓘother
class A(m.ⒺN, ⒺN[T], G[ⓊN], metaclass=ⓊN):
    """N"""
x = "é" + a.ⒸN(f"{ⓊN:{ⓊN}} N", ⓊN=1)  # N
@ⓊN
def ⒹN(a: "ⓊN", b: list["ⓊN"], c: Literal["N"] = "N"):
    ⓊN.b(Ⓒother(), a.other, N_, éN)
''',
    "a.js": """const { ⒾN: Ⓘother } = require("N");
class A extends m.ⒺN { #ⒹN() { this.#ⒸN(...Ⓤother, $N, N$); } }
class B extends mix(ⒺN) {}
it("N", () => { /* N */ });
""",
    "a.ts": """import type { ⒾN } from "N";
export { ⒾN as other } from "x";
class A extends m.ⒺN<ⓊN> implements ⒺN, ⒺN<T> {}
interface ⒹN extends ⒺN, ⓊN.B<T> {}
new ⒸN(other); a?.ⒸN<T>(); a.ⒸN!(); ⒸN`N ${ⓊN}`; /N/; let t: `N${ⓊN}`;
""",
    "a.tsx": 'const a = <ⓊN ⓊN="N">N {ⓊN}</ⓊN>;\n',
    "a.rs": """use a::{ⒾN as Ⓘother, ⒾN};
impl<T: ⓊN> a::ⒺN<ⓊN> for ⓊN {}
trait A: ⒺN + ⒺN<T> {}
/// N
#[derive(Debug, ⒺN)]
struct ⒹN { a: ⓊN }
fn f() { ⒸN!(ⒸN(1), "N {ⓊN} {{N}}"); a.ⒸN::<T>(); ⓊN::new(); r#ⒸN(); r"N"; Ⓒother(); }
macro_rules! m { ($N:expr) => { ⒸN($N) } }
""",
    "a.go": """package a
import Ⓘother "a/ⒾN"
import "N/b"
type A struct { ⒺN; *m.ⒺN; ⒺN[T]; a ⓊN `N` }
type B interface { m.ⒺN }
func (a A) ⒹN() { a.ⒸN(); ⒸN[T](x); ⒸN[T](); _ = ⓊN{ⓊN: 'N'}; Ⓤother.F("N") }
""",
    "a.c": """#include <N.h>
#define M(x) ⒸN(x, "N") + \\
  ⓊN // N
#error N
#ifdef ⓊN
int ⒹN(struct ⓊN *a) { return a->ⒸN('N'); }
#endif
""",
    "a.cpp": """using a::ⒾN;
class A : public m::ⒺN<ⓊN>, ⒺN { int a GUARDED_BY(ⓊN); };
void A::ⒹN() { m::ⒸN<T>(); new ⒸN(); ⓊN x(1); R"(N)"; }
""",
    "a.php": """N <?php
use A\\ⒾN as ⒾOther;
class A extends \\M\\ⒺN implements ⒺN {
  use ⒺN;
  function ⒹN() { $ⓊN->ⒸN(); ⓊN::ⒸN(); new ⒸOther; \\a\\ⒸN(); "N $ⓊN {$a->ⒸN()}"; 'N'; $x = <<<X
N $ⓊN
X;
} }
""",
    "a.java": """import a.ⒾN;
class A extends m.ⒺN<ⓊN> implements ⒺN { void ⒹN() { ⓊN.ⒸN("N", A::ⓊN); new ⒸN<T>(); } }
interface B extends ⒺN {}
""",
    "a.cs": """using ⒾOther = A.ⒾN;
#region N
#if ⓊN // N
class A : M.ⒺN<ⓊN>, ⒺOther { void ⒹN() { a.ⒸN<T>(); a?.ⒸN(); new ⒸN($"N {ⓊN}", @"N"); } }
#endif
#endregion
record R(int a) : ⒺN(a);
""",
    "a.rb": """class A < M::ⒺN
  include M::ⒺN
  def ⒹN; a.ⒸN(@ⓊN, :ⓊN, "N #{ⓊN}", %w[N], %i[ⓊN], /N/); a.N?; end
  x = <<~X
   N #{ⓊN}
  X
end
__END__
N
""",
    "a.kt": """import a.ⒾN as ⒾOther
class A
constructor(a: ⓊN /* N */) : m.ⒺN<ⓊN>(ⓊN), ⒺOther, ⒺN by x {
  fun ⒹN() { a.ⒸN("N $ⓊN ${ⓊN}"); ⒸN { } }
}
""",
    "a.swift": """import ⒾN
class A: ⓊN.ⒺN<ⓊN> { func ⒹN() { a.ⒸN(); ⒸN<T>(); ⒸN(ⓊN: "N \\(ⓊN)", #"N"#) } }
extension ⓊN: ⒺN {}
""",
    "a.scala": """import a.{ⒾN => ⒾOther}
class A extends m.ⒺN[ⓊN](ⓊN) with ⒺOther { def ⒹN = { a.ⒸN(s"N $ⓊN", "N"); new ⒸN(); a ⒸN b } }
""",
    "a.sh": """ⒹN() { ⒸN "N $ⓊN $(ⒸN)" 'N' ${ⓊN:-x} --N; run-N; cat <<X
N $ⓊN
X
}
""",
    "a.lua": 'local ⒾN = require("N")\nfunction a.ⒹN() a:ⒸN([[N]], ⓊN) end -- N\n',
    "a.ex": """defmodule A.ⒹN do
  alias A.ⒾN, as: ⓊOther
  use ⒺN
  @behaviour ⒺN
  @doc "N"
  def f(a), do: ⓊOther.g("N #{ⓊN}", ~s(N), ⓊN.B)
end
""",
    "a.zig": 'const ⒾN = @import("N").ⒾN;\nfn ⒹN() void { a.ⒸN("N", ⓊN); } // N\n',
    "a.vue": """<template>
  <!-- <N :a="N" /> -->
  <ⓊN v-if="ⓊN > 1" :ⓊN="Ⓒother('N')" @click="ⒸN()" title="N" ref="ⓊN">é N {{ ⓊN }} { N }</ⓊN>
</template>
<script setup lang="ts">import { ⒾN as Ⓘother } from "N"; // N
function ⒹN() {}
</script>
<style>.N { color: v-bind(ⓊN) }</style>
""",
    "a.svelte": """<script>
  let ⒹN = Ⓤ$N; /* N */
</script>
{#if ⓊN}<ⓊN.B {ⓊN} on:click={() => { ⒸN("N") }} title="N {ⓊN}">it's N {$ⓊN}</ⓊN.B>{/if}
""",
    "a.astro": """---
import ⒾN from "N";
---
<ⓊN title="{N}">N {items.map((a) => <p>it's {ⒸN(a)}, isn't it</p>)}</ⓊN>
<script>ⒸN();</script>
""",
    "a.hs": """import A (ⒾN)
-- | N
data ⒹN = D deriving (ⒺN, Eq)
instance ⓊN a => ⒺN (ⓊN a)
f x = B.ⒸN "N" 'N' N' [q|N|] (a `ⒸN` b)
""",
    "a.tf": """variable "ⒹN" { a = ⒸN(var.ⓊN, "N ${a.ⓊN.b}", N-b) } # N
resource "ⓊN" "b" { a = <<X
N ${ⓊN}
X
}
""",
    "a.dart": """import 'N.dart' show ⒾN;
/// N
class A extends ⒺN<ⓊN> with ⒺN {
  B ⒹN() => ⒸN<int>('N $ⓊN ${a.ⓊN} \\$N', r'$N');
}
""",
    "a.pl": """sub ⒹN { ⒸN("N $ⓊN", '$N'); } # N\n""",
    "a.sol": 'contract A is ⒺN {\n  function f() { ⒸN("N $N"); } // N\n}\n',
    "a.scss": '@mixin ⒹN($a) { a-N: "N #{$ⓊN}"; } /* N */\n.b { @include ⒸN(1); }\n',
    "a.json": '{"ⒹN": "N"}',
    "a.yaml": 'ⒹN: [N, "N", *ⓊN] # N\n',
    "a.toml": 'ⒹN = "N"\n',
}


def check(path, sample, name="N"):
    expected = [
        Reference(number, mark.start() - count, ROLES[mark[0]])
        for number, line in enumerate(sample.split("\n"))
        for count, mark in enumerate(re.finditer(f"[{''.join(ROLES)}]", line))
    ]
    text = sample.translate(dict.fromkeys(map(ord, ROLES)))
    assert structure_with_references(text, language_for(path), name, parse_in_process).references == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("path", SAMPLES)
def test_each_language(path, line_end):
    check(path, SAMPLES[path].replace("\n", line_end))


@pytest.mark.parametrize(
    ("path", "name", "sample"),
    [
        ("a.rb", "empty?", "def Ⓓempty?; a.Ⓒempty? || a.empty; end"),
        ("a.vue", "TodoItem", "<template><Ⓤtodo-item /><todo-item-row /><ⓊTodoItem /></template>"),
        ("a.vue", "--gap", "<style>\na {\n  Ⓓ--gap: 1;\n  top: var(Ⓤ--gap) var(--gap-wide);\n}\n</style>"),
        ("a.rb", "@size", "def size; Ⓤ@size + size; end"),
        ("a.php", "$port", "<?php class A { private $Ⓓport; function f() { return $this->Ⓤport; } }"),
        ("a.js", "$el", "f(Ⓤ$el, el, a$el)"),
        ("a.rs", "r#type", "fn r#Ⓓtype() { type A = B; a.r#Ⓒtype(); }"),
        ("a.ts", "get", "class A { get size() { return a.Ⓒget(); } }"),
        ("a.ts", "string", "let a = z.Ⓒstring('string');"),
        ("a.py", "os.path", "Ⓤos.path.join(path, 'os.path')"),
        ("a.py", "token", "Ⓓtoken = [REDACTED:github-token]"),
        ("a.py", "run", "def broken(:\n    Ⓒrun()  # run\n"),
        ("a.c", "UV_EXTERN", "ⓊUV_EXTERN int run(void); /* UV_EXTERN int */\nⓊUV_EXTERN int stop(void);"),
        ("a.rs", "cfg_rt", "\nⓊcfg_rt! {\n    fn run() {}\n}"),
    ],
)
def test_names_with_marks_and_names_that_the_grammar_is_not_shown(path, name, sample):
    check(path, sample, name)


def test_a_component_whose_script_cannot_be_parsed_is_declined():
    def parser(*_):
        raise DeclinedError("parse timed out")

    with pytest.raises(DeclinedError, match="parse timed out"):
        structure_with_references("<script>N()</script>{N}", language_for("a.svelte"), "N", parser)


def test_one_parse_gives_definitions_too():
    structure = structure_with_references("def f():\n    g()\n", language_for("a.py"), "g", parse_in_process)
    assert [each.name for each in structure.definitions] == ["f"]
    assert structure.references == [Reference(1, 4, "call")]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.md", "# N", "no grammar"),
        ("a.py", "if N:\n" + " " * 300 + "pass\n", "too deeply nested to parse"),
        ("a.vue", "<script>" + " " * MAX_PARSE_CHARS, "too large to parse"),
        ("a.py", "N," * (MAX_REFERENCES + 1), "too many mentions to parse"),
    ],
    ids=["document", "nested", "large", "crowded"],
)
def test_a_file_that_cannot_be_parsed_is_declined(path, text, reason):
    with pytest.raises(DeclinedError, match=f"^{reason}$"):
        structure_with_references(text, language_for(path), "N", parse_in_process)
