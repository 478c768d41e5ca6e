"""A file's syntax tree, with each node's parent, its text, and the assignment that it reads."""

import ast
from collections.abc import Iterator
from functools import lru_cache

_MAX_QUOTE_LENGTH = 60
_MAX_ALIAS_DEPTH = 5


class ParsedSource:
    """Rules share instances, so none may modify the tree."""

    def __init__(self, text: str) -> None:
        self.tree, self._lines = ast.parse(text), text.encode().split(b"\n")
        self.nodes: list[ast.AST] = [self.tree]
        self.parents: dict[ast.AST, ast.AST] = {}
        for node in self.nodes:
            for child in ast.iter_child_nodes(node):
                self.parents[child] = node
                self.nodes.append(child)

    def get_text(self, node: ast.expr | ast.stmt) -> str:
        """Return the code of `node` as it is written, on one line."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return " ".join(line.decode().strip() for line in lines)

    def quote(self, node: ast.expr | ast.stmt) -> str:
        text = self.get_text(node)
        if len(text) > _MAX_QUOTE_LENGTH:  # the last method call often matters most
            text = f"{text[: _MAX_QUOTE_LENGTH - 25].rstrip()} ... {text[-20:].lstrip()}"
        return f"`{text}`"

    def cite(self, node: ast.expr | ast.stmt) -> str:
        return f"{self.quote(node)} on line {node.lineno}"

    def iter_ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def find_enclosing[Node](self, node: ast.AST, node_type: type[Node]) -> Node | None:
        """Return `node` or its nearest ancestor that is a `node_type`."""
        nodes = (node, *self.iter_ancestors(node))
        return next((item for item in nodes if isinstance(item, node_type)), None)

    def find_assignment(self, node: ast.expr) -> ast.Assign | ast.AnnAssign | None:
        """Return the assignment that the variable `node` reads, if it can be no other."""
        binding: ast.AST | None = None
        match node:
            case ast.Name(id=name):
                binding = self._find_local_binding(node, name)
            case ast.Attribute(value=ast.Name(id="self")):
                owner = self.find_enclosing(node, ast.ClassDef) or self.tree
                if len(stores := list_stores(owner, ast.unparse(node))) == 1:
                    binding = self.find_enclosing(stores[0], ast.stmt)
        return binding if isinstance(binding, ast.Assign | ast.AnnAssign) else None

    def find_origin(self, node: ast.expr) -> ast.expr:
        """Follow `node` through plain assignments to the expression that computed its value."""
        for _ in range(_MAX_ALIAS_DEPTH):
            match self.find_assignment(node):
                case ast.Assign(targets=[ast.Name() | ast.Attribute()], value=value):
                    node = value
                case ast.AnnAssign(value=ast.expr() as value):
                    node = value
                case _:
                    break
        return node

    def has_trailing_comma(self, node: ast.AST) -> bool:
        """Return whether `node` is a tuple of one item that is written without parentheses."""
        is_single = isinstance(node, ast.Tuple) and len(node.elts) == 1
        return is_single and isinstance(node, ast.Tuple) and self.get_text(node).endswith(",")

    def _find_local_binding(self, node: ast.AST, name: str) -> ast.AST | None:
        for parent in self.iter_ancestors(node):
            for _, block in ast.iter_fields(parent):
                if isinstance(node, ast.stmt) and isinstance(block, list) and node in block:
                    preceding_statements: list[ast.stmt] = block[: block.index(node)]
                    for statement in reversed(preceding_statements):
                        if list_stores(statement, name):
                            return statement
            if isinstance(parent, ast.FunctionDef | ast.Lambda):
                return None
            # A loop's last iteration, a `with` or a comprehension may have bound the name too.
            is_plain = isinstance(parent, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.If)
            if not is_plain and not isinstance(parent, ast.With) and list_stores(parent, name):
                return None
            node = parent
        return None


@lru_cache(maxsize=16)
def parse_source(text: str) -> ParsedSource:
    return ParsedSource(text)


def iter_statements(root: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements in `root`. Unlike `ast.walk`, this visits no expression."""
    if isinstance(root, ast.stmt):
        yield root
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for child in getattr(root, field, ()):
            yield from iter_statements(child)


def list_stores(root: ast.AST, variable: str) -> list[ast.Name | ast.Attribute]:
    """Return the nodes under `root` that assign to `variable`, such as "x" or "self.x"."""
    return [
        node
        for node in ast.walk(root)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if (node.id if isinstance(node, ast.Name) else ast.unparse(node)) == variable
    ]


def list_reads(root: ast.AST) -> list[ast.Name]:
    names = (node for node in ast.walk(root) if isinstance(node, ast.Name))
    return [name for name in names if isinstance(name.ctx, ast.Load)]


def get_callee_name(node: ast.AST) -> str:
    """Return "f" for `f(...)` and for `x.f(...)`, and "" for any other node."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""
