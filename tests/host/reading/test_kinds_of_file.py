"""What an agent is shown of components, Terraform, Haskell, stylesheets and XML, and of a definition's end."""

import pytest

STEPS = "".join(f"    step({number}, 'some work that an outline leaves out');\n" for number in range(30))
MARKUP = "".join(f"  <p>Row {number} of what an outline leaves out</p>\n" for number in range(30))
COMPONENT = (
    '<script setup lang="ts">\nimport Row from "./Row.vue";\nconst props = defineProps<{\n  size: number;\n}>();\n'
    f'const emit = defineEmits(["close"]);\nfunction show(row: Row) {{\n{STEPS}}}\n</script>\n\n'
    f"<template>\n{MARKUP}</template>\n\n<style>\n.row {{\n  color: red;\n}}\n.wide {{\n  width: 100%;\n}}\n</style>\n"
)
TERRAFORM = (
    'variable "region" {\n  description = "Where"\n  type = string\n}\nlocals {\n  prefix = "shop"\n}\n'
    'resource "aws_s3_bucket" "logs" {\n  count = 2\n  region = var.region\n'
    + "".join(f'  setting_{number} = "a value that an outline leaves out"\n' for number in range(30))
    + '}\nmodule "vpc" {\n  source = "./vpc"\n}\n'
)
STYLES = ".a,\n.b > .c {\n  top: 0;\n  &-d {\n    top: 1px;\n  }\n}\n@media (min-width: 1px) {\n  .a { top: 2px }\n}\n"
XML = (
    "<project>\n  <dependencies>\n    <dependency>\n      <artifactId>junit</artifactId>\n    </dependency>\n"
    "    <dependency>\n      <artifactId>jsoup</artifactId>\n    </dependency>\n  </dependencies>\n"
    '  <Target Name="Pack" />\n</project>\n'
)
HASKELL = "module A where\ninstance Eq a => Eq (T a) where\n  a == b = True\n(<+>) :: T\na <+> b = a\n"
NAMESPACED = "namespace net {\nclass A {\n  void run();\n};\n}\nusing namespace net;\nvoid A::run() {\n  go();\n}\n"


@pytest.fixture
def read(call, root):
    def read(path, text, **arguments):
        (root / path).write_bytes(text.encode())
        reply = call("file_read", path=path, **arguments)
        return f"{reply.text}\n{reply.note}"

    return read


@pytest.mark.parametrize(
    ("name", "text", "line", "modes"),
    [
        ("a.vue", COMPONENT, 'import Row from "./Row.vue";', "stub"),
        ("a.vue", COMPONENT, "  size: number;", "stub signatures public"),
        ("a.vue", COMPONENT, 'defineEmits(["close"])', "stub signatures public"),
        ("a.vue", COMPONENT, "function show(row: Row) { [... 8-", "stub signatures"),
        ("a.vue", COMPONENT, "<template> [... 42-7", "stub signatures public"),
        ("a.vue", COMPONENT, ".wide", ""),
        ("a.tf", TERRAFORM, '"Where"', "stub public"),
        ("a.tf", TERRAFORM, 'resource "aws_s3_bucket" "logs" {', "stub signatures"),
        ("a.tf", TERRAFORM, 'prefix = "shop"', "stub signatures"),
        ("a.tf", TERRAFORM, "count = 2", "stub"),
        ("a.tf", TERRAFORM, "setting_9", ""),
    ],
    ids=lambda value: value[:20],
)
def test_what_each_mode_shows(read, name, text, line, modes):
    assert [mode for mode in ("stub", "signatures", "public") if line in read(name, text, mode=mode)] == modes.split()


@pytest.mark.parametrize(
    ("name", "text", "symbol", "places"),
    [
        ("a.vue", COMPONENT, "show", "show 7-38"),
        ("a.vue", COMPONENT, "template", "template 41-72"),
        ("a.vue", COMPONENT, ".wide", ".wide 78-80"),
        ("a.tf", TERRAFORM, "var.region", "var.region 1-4"),
        ("a.tf", TERRAFORM, "region", "var.region 1-4"),
        ("a.tf", TERRAFORM, "local.prefix", "local.prefix 6-6"),
        ("a.tf", TERRAFORM, 'resource "aws_s3_bucket" "logs"', "aws_s3_bucket.logs 8-41"),
        ("a.tf", TERRAFORM, "aws_s3_bucket.logs.setting_0", "aws_s3_bucket.logs.setting_0 11-11"),
        ("a.tf", TERRAFORM, "module.vpc", "module.vpc 42-44"),
        ("a.scss", STYLES, ".a", ".a, .b > .c 1-7, .a 9-9"),
        ("a.scss", STYLES, ".b>.c", ".a, .b > .c 1-7"),
        ("a.scss", STYLES, ".a-d", ".a-d, .b > .c-d 4-6"),
        ("a.scss", STYLES, "@media (min-width:1px)", "@media (min-width: 1px) 8-10"),
        ("a.xml", XML, "/project/dependencies", "project.dependencies 2-9"),
        ("a.xml", XML, "jsoup", "project.dependencies.dependency[jsoup] 6-8"),
        ("a.xml", XML, "dependency[artifactId='junit']", "project.dependencies.dependency[junit] 3-5"),
        ("a.xml", XML, '//Target[@Name="Pack"]', "project.Target[Pack] 10-10"),
        ("a.hs", HASKELL, "instance Eq T", "Eq (T a) 2-3"),
        ("a.hs", HASKELL, "(<+>)", "<+> 4-5"),
        ("a.cpp", NAMESPACED, "net::A::run", "net.A.run 3-3, A.run 7-9"),
    ],
    ids=lambda value: value[:20],
)
def test_a_symbol_is_named_as_its_users_write_it(read, name, text, symbol, places):
    assert f"[{places}; of " in read(name, text, symbols=[symbol])


@pytest.mark.parametrize("mode", [{}, {"mode": "stub"}])
def test_an_end_that_is_a_guess_is_called_one(read, mode):
    text = f"def other() {{\n{STEPS}}}\ndef run(a) {{\nif (a) {{\ngo()\n"
    assert "the end is a guess: run may go on past line 33" in read("a.groovy", text, symbols=["run"], **mode)
    assert "a guess" not in read("a.groovy", text, symbols=["other"], **mode)


def test_a_factory_shows_what_it_returns_and_a_marker_covers_only_its_own_definition(read):
    text = (
        f"export function useTill() {{\n  function open(id) {{\n{STEPS}  }}\n  function audit() {{\n{STEPS}  }}\n"
        "  const total = 0;\n  return {\n    open,\n    total,\n  };\n}\n"
    )
    assert read("a.ts", text, mode="public").splitlines()[1:8] == [
        "export function useTill() {",
        "  function open(id) { [... 3-33]",
        "[... 34-66]",
        "  return {",
        "    open,",
        "    total,",
        "  };",
    ]


def test_a_guessed_outline_shows_blocks_that_declare_nothing(read):
    cases = "".join(f'  it "serves {number}" do\n' + "    check(page)\n" * 9 + "  end\n" for number in range(20))
    helper = "def check(page)\n  page.look\n  page.close\nend\n"
    view = read("a_spec.cr", f"{helper}\ndescribe Page do\n{cases}end\n", mode="stub")
    assert 'it "serves 19" do' in view
    assert "page.look" not in view
