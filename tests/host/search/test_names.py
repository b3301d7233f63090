"""What `auto` answers to names, questions and globs, and what `references` answers to a name."""

import pytest

from tests.host.search.views import files, filler, numbers
from tinyjuice import parse_footer
from tinyjuice.search import globs_in, parts_of
from tinyjuice.text.tokens import count_tokens


def function(name, lines, indent=""):
    return f"{indent}def {name}():\n" + filler(lines, indent + "    ") + f"{indent}    return {name}_result\n"


def caller(name, called):
    return f"def {name}():\n    prepare()\n    {called}()\n    finish()\n"


def test_a_name_gives_its_whole_definition_and_then_a_line_for_each_caller(write, search):
    write({"book.py": function("post_entry", 78), "notes.py": '# post_entry()\nx = "post_entry"\n'})
    write({f"use_{n:02}.py": "from book import post_entry\n" + caller(f"job_{n}", "post_entry") for n in range(12)})
    view = search("post_entry")
    assert numbers(view) == [*range(1, 81), *[4] * 12]
    assert "use_11.py (2 matches, 5 lines)\n[job_11 2-5]\n4: post_entry()" in view


def test_a_long_function_gives_its_opening_and_range_unless_definitions_are_asked_for(write, search):
    source = function("post_entry", 300)
    write({"book.py": source})
    view = search("post_entry")
    assert "1: def post_entry():  [lines 1-302]" in view
    assert len(numbers(view)) < 40
    assert f"[post_entry 1-302]\n{source.rstrip()}" in search("post_entry", show="definitions")


def test_a_long_class_gives_its_members_and_their_ranges(write, search):
    write({"book.py": "class Book:\n" + "".join(function(name, 60, "    ") for name in ("post", "close"))})
    assert search("Book").split("\n")[2:] == [
        "1: class Book:  [lines 1-125]",
        "2:     def post():  [lines 2-63]",
        "64:     def close():  [lines 64-125]",
    ]


def test_a_definition_that_does_not_fit_the_budget_gives_its_opening(write, search):
    write({"book.py": function("post_entry", 70)})
    view = search("post_entry", max_tokens=300)
    assert "1: def post_entry():  [lines 1-72]" in view
    assert count_tokens(view) <= 300


@pytest.mark.parametrize("query", ["post_entry|close_book", "post_entry, close_book", "post_entry close_book"])
def test_several_names_give_each_definition(write, search, query):
    write({"a.py": function("post_entry", 30) + function("other", 5), "b.py": function("close_book", 30)})
    view = search(query)
    assert "return post_entry_result" in view
    assert "return close_book_result" in view
    assert "other" not in view


@pytest.mark.parametrize(
    "text", ["open the book", "Fix post_entry", "open, close", "headers || {}", "Type 'a | b' is not assignable"]
)
def test_words_are_no_list_of_names(text):
    assert not parts_of(text)


def test_one_of_several_names_that_is_nowhere_is_told(write, search):
    write({"a.py": function("post_entry", 3)})
    view = search("post_entry|close_book")
    assert "return post_entry_result" in view
    assert "[nowhere: close_book]" in view


def test_beside_other_names_callers_come_only_if_they_are_few(write, search):
    write({"a.py": function("rare_step", 2) + function("common_step", 2), "b.py": caller("job", "rare_step")})
    write({f"use_{number}.py": caller("task", "common_step") for number in range(9)})
    view = search("rare_step|common_step", show="definitions")
    assert files(view) == ["a.py", "b.py"]
    assert "9 other files also matched" in view
    assert parse_footer(view) is None


def test_names_and_patterns_mix_in_one_query(write, search):
    long = "def run():\n" + filler(60, "    ") + '    read("dry-run")\n' + filler(60, "    ")
    write({"a.py": function("post_entry", 3), "b.py": long, "c.py": caller("job", "self.flags.load")})
    write({"tests/test_b.py": 'read("dry-run")\n' * 30})
    view = search(r"post_entry|dry-run|flags\.(load|save)", show="definitions")
    assert "return post_entry_result" in view
    assert "1: def run():  [lines 1-122]" in view
    assert set(range(58, 72)) <= set(numbers(view))
    assert caller("job", "self.flags.load") in view + "\n"
    assert files(view) == ["a.py", "b.py", "c.py"]
    assert "30 more matches, 1 more file" in view


def test_a_function_inside_another_is_a_definition_too(write, search):
    write({"a.py": "def outer():\n" + filler(200, "    ") + function("post_entry", 120, "    ")})
    view = search("post_entry", show="definitions")
    assert view.endswith(f"[post_entry 202-323]\n{function('post_entry', 120, '    ').rstrip()}")


def test_a_pattern_on_a_signature_gives_the_function_and_one_on_a_branch_gives_the_branch(write, search):
    branch = "    if mode.dry:\n" + filler(30, "        ") + "        return skipped\n"
    write({"a.py": function("post_entry", 150), "b.py": "def run():\n" + branch + filler(99, "    ")})
    view = search(r"def post_\w+|mode\.dry", show="definitions")
    assert "return post_entry_result" in view
    assert numbers(view) == list(range(1, 34))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.go", "package a\ntype Book struct {\n}\nfunc (b *Book) Post() {\n\taudit()\n}\nfunc Other() {\n}\n"),
        ("a.rs", "use a;\nstruct Book {\n}\nimpl Post for Book {\n    fn post() { audit() }\n}\nfn other() {\n}\n"),
    ],
)
def test_a_type_brings_the_methods_that_stand_apart_from_it(write, search, name, source):
    write({name: source})
    assert "{ [4-6]" in search("Book")
    whole = search("Book", show="definitions")
    assert "audit()" in whole
    assert "other" not in whole.lower()


def test_a_short_definition_that_is_asked_for_alone_comes_with_its_many_callers(write, search):
    write({"a.py": function("is_flat", 1) + "".join(caller(f"job_{number}", "is_flat") for number in range(9))})
    assert len(numbers(search("is_flat", show="definitions"))) == 9


def test_a_constant_or_an_enum_member_gives_the_code_that_uses_it(write, search):
    use = "fn check() {\n    for flag in flags {\n        errors.push(Fault::MissingFlag);\n    }\n}\n"
    write({"faults.rs": "enum Fault {\n    MissingFlag,\n    Other,\n}\n", "parse.rs": use})
    assert use.rstrip() in search("MissingFlag", show="definitions")


def test_the_more_hits_a_pattern_has_the_less_each_gets(write, search):
    body = "def run():\n" + filler(14, "    ") + "    audit.end()\n" + filler(14, "    ")
    write({f"many/f{number}.py": body for number in range(20)} | {"one/f.py": body})
    assert len(numbers(search(r"audit\.end", path="one"))) == 30
    broad = search(r"audit\.end", path="many")
    assert len(files(broad)) == 20
    assert count_tokens(broad) < 1600


def test_a_hit_in_a_long_function_comes_with_the_loop_around_it(write, search):
    loop = "    for flag in flags:\n" + filler(20, "        ") + "        if flag:\n            errors.push(flag)\n"
    write({"a.py": "def run():\n" + filler(99, "    ") + loop + filler(99, "    ")})
    assert numbers(search(r"errors\.push")) == [1, *range(101, 124)]


def test_a_constant_comes_without_those_beside_it(write, search):
    write(
        {"a.go": "package a\nconst (\n\tHostHeader = 1\n\t// AgentHeader is sent.\n\tAgentHeader = 2\n\tOther = 3\n)\n"}
    )
    assert numbers(search("AgentHeader", show="definitions")) == [4, 5]


def test_a_private_method_is_found_by_its_marked_name(write, search):
    body = "".join(f"    step({number});\n" for number in range(110))
    write({"a.ts": f"class Query {{\n  #dispatch(action: Action): void {{\n{body}  }}\n}}\n"})
    assert search("#dispatch", show="definitions").count("step(") == 110


def test_a_field_gives_the_code_that_uses_it(write, search):
    write({"a.py": "class Book:\n    is_open: bool\n\n" + caller("close", "self.is_open.clear")})
    assert "    finish()" in search("is_open", show="definitions")


def test_a_bad_regex_or_one_with_no_hits_is_taken_as_words(write, search):
    write({"a.py": "# the ledger is closed\n"})
    assert numbers(search(r"ledger\b closed (")) == numbers(search("closed.*ledger")) == [1]


def test_tests_inside_a_source_file_are_not_its_uses(write, search):
    tests = "#[cfg(test)]\nmod tests {\n" + "    fn check() {\n        post_entry(Mode::Dry);\n    }\n" * 20 + "}\n"
    write({"a.rs": "fn post_entry(mode: Mode) {\n}\nfn run() {\n    post_entry(Mode::Dry);\n}\n" + tests})
    assert numbers(search("post_entry")) == [1, 2, 4]
    assert numbers(search(r"\(Mode::Dry")) == [3, 4, 5]


def test_a_short_definition_brings_the_helpers_and_constants_beside_it(write, search):
    source = "LIMIT = 3\nSPARE = 4\n" + function("helper", 2) + function("big", 60) + function("unused", 2)
    write({"a.py": source + "def post_entry():\n    return helper() + big() + LIMIT\n"})
    view = search("post_entry", show="definitions")
    assert "1: LIMIT = 3" in view
    assert "return helper_result" in view
    assert not any(word in view for word in ("SPARE", "big_result", "unused"))


def test_a_type_and_a_value_of_one_name_both_come(write, search):
    write({"a.ts": "export interface Book {\n  id: string;\n}\n\nexport const Book = make(() => {\n  open();\n});\n"})
    assert numbers(search("Book")) == [1, 2, 3, 5, 6, 7]


def test_a_method_is_found_by_its_class_among_many_namesakes(write, search):
    write({f"k{n}.py": f"class Kind{n}:\n" + function("delete", 1, "    ") + "delete()\n" * 9 for n in range(90)})
    write({"z.py": filler(200) + "class Ledger:\n    def delete(self):\n        return burn()\n"})
    view = search("Ledger.delete", show="definitions")
    assert files(view) == ["z.py"]
    assert "return burn()" in view


def test_a_question_gets_the_best_function_whole_and_a_line_at_most_of_weak_matches(write, search):
    body = filler(15, "    ") + "    # refund the coupon when an order is cancelled\n" + filler(15, "    ")
    write({"orders.py": "def cancel_order():\n" + body})
    write({f"other_{number}.py": filler(30) + "order = 1\n" + filler(30) for number in range(6)})
    view = search("refund coupon of cancelled order")
    assert len(files(view)) == 7
    assert numbers(view)[:32] == list(range(1, 33))
    assert len(numbers(view)) <= 32 + 6


@pytest.mark.parametrize(
    ("question", "wanted", "other"),
    [
        ("where is POST routed", 'if method == "POST": route()', "if method == post: route()"),
        ("price divided with //", "price = divided // parts", "price = divided / parts"),
        ("price compared with ===", "price = compared === limit", "price = compared == limit"),
        ('query that uses "IN"', 'query = "id IN (1)"', 'query = "id = (1)"'),
        ("path that starts with `//` is refused", "if (path.starts('//')) stop()", "stop() // path starts"),
    ],
)
def test_operators_and_words_in_quotes_or_capitals_count(write, search, question, wanted, other):
    suffix = ".py" if "divided" in question else ".js"
    write({f"a{suffix}": f"{other}\n", f"b{suffix}": f"{wanted}\n"})
    assert files(search(question))[0] == f"b{suffix}"


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.py", ["src/app.py", "src/web/views.py", "tests/test_app.py"]),
        ("src/**/*.{js, py}", ["src/app.py", "src/web/main.js", "src/web/views.py"]),
        ("test_*.py", ["tests/test_app.py"]),
        ("*view*", ["src/web/views.py"]),
    ],
)
def test_a_glob_lists_files_with_their_lengths(write, search, glob, expected):
    write(dict.fromkeys(["src/app.py", "src/web/views.py", "src/web/main.js", "tests/test_app.py"], "a\nb\n"))
    assert search(glob).split("\n")[1:] == [f"{path} (2 lines)" for path in expected]


def test_a_glob_keeps_to_path_include_exclude_and_the_credential_rule(write, search):
    write(dict.fromkeys(["src/a.py", "src/b.py", "src/c.py", "src/.env", "lib/a.py"], "x\n"))
    assert files(search("**/*", path="src", include=["a.*", "b.*", ".env"], exclude=["b.py"])) == ["src/a.py"]


def test_a_glob_that_names_nothing_says_so_but_code_with_a_star_is_searched(write, search):
    write({"a.c": "Entry* first;\n"})
    assert search("*.rs").startswith("No matches: that glob names none of 1 file.")
    assert numbers(search("Entry*")) == [1]


@pytest.mark.parametrize(
    "text", ["**kwargs", "*Server", "a * b", "what is app.py?", "empty?", "/* note */", "user?.id"]
)
def test_code_and_questions_are_no_globs(text):
    assert not globs_in(text)


def test_references_go_by_syntax_and_say_what_they_are(write, search):
    write({"book.py": 'class Book:\n    """A Book."""\n', "NOTES.md": "Book\n"})
    till = 'from book import Book\n# Book\nclass Till(Book):\n    name = "Book"\n    spare = Book()\nBooks = 1\n'
    write({"till.py": till})
    view = search("Book", match="references")
    assert view.split("\n")[0] == "[1 definition, 1 subtype, 1 call, 1 import in 2 files; by name, not by type]"
    assert (files(view), numbers(view)) == (["book.py", "till.py"], [1, 1, 3, 5])
    assert "also in 1 file of other kinds" in view


def test_references_in_a_file_that_cannot_be_parsed_are_its_words_and_say_so(write, search, monkeypatch):
    monkeypatch.setattr("tinyjuice.code.definitions.MAX_PARSE_CHARS", 10)
    write({"a.py": "unparsed_name()\nunparsed_names()\n# unparsed_name\n"})
    view = search("unparsed_name", match="references")
    assert numbers(view) == [1, 3]
    assert "1 file not parsed, so comments and strings count there too" in view


def test_references_need_a_name(call):
    reply = call("search_read", query="where is it", match="references")
    assert reply.is_error
    assert "takes one name" in reply.text


@pytest.mark.parametrize("text", ["http.Server{", "{id}/edit", "/*filepath", "text/*", "*.example.com", "*/*", "/**"])
def test_text_that_only_looks_like_a_glob_is_searched(write, search, text):
    write({"src/a.txt": f"use {text} here\n", "src/b.txt": "nothing\n"})
    assert f"1: use {text} here" in search(text)


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.py, *.js", ["d/a.py", "d/bb.js"]),
        ("*.py|*.js", ["d/a.py", "d/bb.js"]),
        ("d/?.*", ["d/a.py"]),
        ("**/[id].tsx", ["d/[id].tsx"]),
    ],
)
def test_globs_as_people_write_them(write, search, glob, expected):
    write(dict.fromkeys(["d/a.py", "d/bb.js", "d/[id].tsx"], "x\n"))
    assert files(search(glob)) == expected


def test_a_part_that_is_no_regex_is_text_and_one_that_is_nowhere_is_told(write, search):
    write({"a.py": "self.send(request)\n", "b.py": "x = max_hops\n", "c.py": "use(cart)\n"})
    view = search("self.send(request|max_hops|retr.*zzz")
    assert sorted(files(view)) == ["a.py", "b.py"]
    assert "[nowhere: retr.*zzz]" in view
    assert sorted(files(search("use(cart)|max_hops"))) == ["b.py", "c.py"]


@pytest.mark.parametrize("query", ["[Tt]oo[Mm]any", "Too(Many|Few)", "TooMa*"])
def test_an_ordinary_regex_is_a_pattern(write, search, query):
    write({"a.py": "raise TooManyHops\n", "b.py": "# too few or many\n"})
    assert files(search(query)) == ["a.py"]


def test_a_member_that_its_class_lacks_is_told(write, search):
    write({"web.py": "class Book:\n    def post(self):\n        pass\n\nclass Till:\n    pass\n"})
    assert "[no post was found in Till itself]" in search("Till.post")
    assert "itself" not in search("Book.post") + search("web.post")


def test_constants_among_several_names_come_with_some_uses(write, search):
    write({"a.py": "READABLE = 1\nWRITABLE = 2\n", "b.py": "use(READABLE, WRITABLE)\n" * 9})
    assert files(search("READABLE|WRITABLE")) == ["a.py", "b.py"]


def test_a_class_that_does_not_fit_whole_still_gives_its_members(write, search):
    write({"book.py": "class Book:\n" + "".join(function(name, 60, "    ") for name in ("post", "close"))})
    assert "64:     def close():  [lines 64-125]" in search("Book", show="definitions", max_tokens=300)


@pytest.mark.parametrize(("query", "match"), [("audit", "literal"), ("Book.post|Book", "auto")])
def test_a_method_is_not_repeated_beside_its_class(write, search, query, match):
    write({"a.py": "class Book:\n    def post(self):\n        audit(1)\n    spare = audit(2)\n"})
    assert search(query, match=match, show="definitions").count("audit(1)") == 1


def test_max_files_holds_for_several_parts(write, search):
    write({"a.py": function("post_entry", 9), "b.py": function("close_book", 9)})
    assert files(search("post_entry|close_b.*", max_files=1)) == ["a.py"]


@pytest.mark.parametrize(("name", "lines"), [("save!", [3, 6]), ("save", [1, 5])])
def test_a_ruby_name_keeps_its_mark(write, search, name, lines):
    write({"a.rb": "def save\nend\ndef save!\nend\nbook.save\nbook.save!\n"})
    assert numbers(search(name, match="references")) == lines


def test_a_rust_macro_is_found_with_its_mark(write, search):
    write({"a.rs": "macro_rules! check {\n    () => {};\n}\nfn run() {\n    check!();\n}\n"})
    assert numbers(search("check!", match="references")) == [1, 5]


def test_references_tell_of_a_name_that_is_exported_as_another(write, search):
    write(
        {"a.ts": "function _void() {}\nexport { _void as nothing };\n", "b.ts": 'import { _void as v } from "./a";\n'}
    )
    assert search("_void", match="references").endswith("[also exported as nothing: search for that too]")


def test_a_caller_inside_a_snippet_stays_in_its_place(write, search):
    run = "def run():\n" + filler(60, "    ") + '    post_entry("dry-run")\n' + filler(60, "    ")
    write({"a.py": function("post_entry", 3), "b.py": run})
    assert numbers(search("post_entry|dry-run", show="definitions")) == [1, *range(55, 76)]


def test_a_secret_in_a_part_that_is_nowhere_is_not_repeated(write, search):
    write({"a.py": function("post_entry", 3)})
    assert search("post_entry|ghp_" + "a1B2" * 9).endswith("[nowhere: [REDACTED:github-token]]")


@pytest.mark.parametrize("show", ["lines", "files"])
def test_a_patterns_lines_and_files_have_no_limit_unless_one_is_given(write, search, show):
    write({f"f{number:02}.py": "audit.end(entry)\n" * 3 for number in range(30)})
    assert len(files(search(r"audit\.end", show=show))) == 30
