"""The part that a mention plays, told from the nodes around it. Grammars name these much alike, so one table serves."""

import re
from typing import NamedTuple

from tree_sitter import Node

from tinyjuice.code.model import Role
from tinyjuice.code.references_text import role_by_text


class Step(NamedTuple):
    """A node on the way from the root to a mention, and the field of its parent that holds it."""

    node: Node
    kind: str
    field: str


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These stand for their last part: a.b, a::b, a->b, *b.
_QUALIFIED = _kinds(
    """
    attribute dot dot_index_expression field_expression member_access_expression member_binding_expression
    member_expression method_index_expression navigation_expression navigation_suffix nested_type_identifier
    qualified_identifier qualified_name qualified_type scope_resolution scoped_identifier scoped_type_identifier
    selector_expression stable_type_identifier command_name qualified
    """
)
# These stand for the part before their arguments: List<T>, List[T], items!.
_APPLIED = _kinds(
    """
    generic_function generic_name generic_type template_function template_method template_type user_type
    non_null_expression instantiation_expression
    """
)
_CALLS = _kinds(
    """
    call call_expression command constructor_expression function_call function_call_expression instance_expression
    invocation_expression macro_invocation member_call_expression method_invocation new_expression
    nullsafe_member_call_expression object_creation_expression scoped_call_expression type_conversion_expression
    """
)
_CALLEE_FIELDS = _kinds("constructed_type constructor function macro method name target type")
_IMPORTS = _kinds(
    """
    export_clause extern_crate_declaration future_import_statement import import_alias import_declaration
    import_from_statement import_statement namespace_export namespace_use_declaration use_declaration
    using_declaration using_directive
    """
)
# Matched against the end of a mention's trail: each enclosing node as `field:kind`, then the mention's own field.
_EXTENDS = re.compile(
    r"""(?:
      superclasses:argument_list\ (?::subscript\ value)?                   # Python: class A(B, C[T])
    | :(?:class_heritage|extends_clause)\ (?:value|type)?                  # JavaScript, Scala: extends B
    | :(?:class_heritage|extends_clause)\ \w*:call_expression\ (?:function|arguments:arguments\ )  # extends mix(B)
    | :(?:implements_clause|extends_type_clause)\ \w*                      # TypeScript: implements B
    | :(?:superclass|(?:super|extends)_interfaces\ :type_list)\            # Java, Ruby: extends B, < B
    | :base_(?:class_clause|clause|list)\ (?::primary_constructor_base_type\ type)?  # C++, PHP, C#: A : B
    | :class_interface_clause\                                             # PHP: implements B
    | :use_declaration\                                                    # PHP: use Trait;
    | :delegation_specifier\ (?::(?:constructor_invocation|explicit_delegation)\ )?  # Kotlin: A : B(), C by c
    | :inheritance_specifier\ \w*                                          # Swift: A: B
    | :impl_item\ trait                                                    # Rust: impl B for A
    | :trait_item\ bounds:trait_bounds\                                    # Rust: trait A: B
    | :interface_type\ :type_elem\                                         # Go: interface { B }
    | :(?:deriving_)?instance\ name | :deriving\ classes(?::tuple\ )?     # Haskell: instance B A, deriving (B)
    ):$""",
    re.VERBOSE,
)
_CALLED = re.compile(
    r"""(?:
      :call_expression\ function:index_expression\ operand  # Go: Map[int]()
    | :infix_expression\ operator                           # Scala: items map double
    | :apply\ function | :infix_id\                         # Haskell: double 2, a `div` b
    ):$""",
    re.VERBOSE,
)
# Ruby, Elixir and Rust's attributes say with a plain call what other languages have syntax for.
_ARGUMENT_LISTS = _kinds("argument_list arguments token_tree tuple")
_DIRECTIVE = re.compile(
    rb"""
      (?P<extends>(?:include|extend|prepend|use|behaviour|defimpl)\ +[A-Z:]|derive\()  # include Comparable
    | (?P<import>(?:alias|import|require)\ +[A-Z])                                     # alias Shop.Cart
    """,
    re.VERBOSE,
)
_LOADS_MODULE = re.compile(rb"[^=]{0,2000}=\s*(?:await\s+)?(?:require|@?import)\s*[(\"']")  # { a } = require("b")
_REACH = 8  # no rule looks further up than this


def role_of(path: list[Step], data: bytes) -> Role:
    """`path` ends in the mention's own token. Whether it is a definition is for the language's query to say."""
    path = _to_whole_name(path[-2 * _REACH :])[-_REACH:]
    if len(path) < 2:
        return "use"
    parent, own = path[-2:]
    trail = "".join(f"{step.field}:{step.kind} " for step in path[:-1]) + f"{own.field}:"
    if _EXTENDS.search(trail) or _is_embedded(path):
        return "extends"
    if directive := _directive(path, data):
        return directive
    if any(step.kind in _IMPORTS for step in path[:-1]):
        return "import"
    if (parent.kind in _CALLS and _is_callee(own, parent)) or _CALLED.search(trail):
        return "call"
    if parent.kind == "token_tree":
        return role_by_text(data, own.node.end_byte)
    return "import" if _is_loaded(path, data) else "use"


def _to_whole_name(path: list[Step]) -> list[Step]:
    """From the `c` of a.b.c<T> up to the node for all of that. From its `b` or its `T`, not so far."""
    while len(path) > 1:
        parent, own = path[-2:]
        is_last_part = parent.kind in _QUALIFIED and own.node.end_byte == parent.node.end_byte
        is_applied = parent.kind in _APPLIED and not _is_qualifier(own.node) and "arguments" not in own.kind
        if not is_last_part and not is_applied:
            break
        path = path[:-1]
    return path


def _is_callee(own: Step, call: Step) -> bool:
    return own.field in _CALLEE_FIELDS if own.field else own.node == call.node.named_child(0)


def _is_qualifier(node: Node) -> bool:
    following = node.next_sibling
    return following is not None and following.type == "."


def _is_embedded(path: list[Step]) -> bool:
    """A field of a Go struct that has a type and no name."""
    if len(path) < 3 or path[-1].field != "type" or path[-2].kind != "field_declaration":
        return False
    return len(path) > 3 and path[-4].kind == "struct_type" and not path[-2].node.child_by_field_name("name")


def _directive(path: list[Step], data: bytes) -> Role | None:
    if path[-2].kind not in _ARGUMENT_LISTS:
        return None
    call = next((step for step in reversed(path[:-1]) if step.kind not in _ARGUMENT_LISTS | {"dot"}), None)
    if call and call.kind in ("call", "attribute") and (match := _DIRECTIVE.match(data, call.node.start_byte)):
        return "extends" if match["extends"] else "import"
    return None


def _is_loaded(path: list[Step], data: bytes) -> bool:
    for step in reversed(path):
        if step.kind == "arguments":
            break
        if step.kind in ("variable_declarator", "variable_declaration"):
            return bool(_LOADS_MODULE.match(data, step.node.start_byte, step.node.end_byte))
    return False
