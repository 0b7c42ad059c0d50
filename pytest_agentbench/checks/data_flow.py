"""Which values in a check's source come from the agent's files."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Span = tuple[int, int, int, int]
"""First line and column, then last line and column."""

_FOLDERS = ("outputs", "workspace", "logs", "services", "trial_dir")
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_DEFINITIONS = Function | ast.ClassDef
_BRANCHING = ast.If | ast.For | ast.While | ast.Try | ast.TryStar | ast.Match


class DataFlow:
    """Follows assignments from the calls that were seen to ask for the agent's files.

    A value counts as the agent's if its files had any say in it, even only by choosing a branch.
    ``fixed`` are the names that hold no data, such as the trial and modules.
    """

    def __init__(self, tree: ast.Module, reads: Iterable[Span], fixed: set[str]) -> None:
        self._tree, self._fixed = tree, fixed
        self._parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }
        self._reads = {self.node_at(span) for span in reads}
        self._parameters: dict[ast.AST, set[str]] = {}
        self._aliases: dict[str, set[str]] = {}
        self._seen: dict[ast.AST, set[str]] = {}
        self._globals: set[str] = set()
        self._reading_helpers: set[str] = set()
        self._follow_module()

    def node_at(self, span: Span) -> ast.AST:
        """The smallest expression or statement that covers the span."""
        found: ast.AST = self._tree
        for node in ast.walk(self._tree):
            # In Python 3.11, each piece of an f-string claims the span of the whole.
            is_piece = isinstance(node, ast.Constant | ast.JoinedStr | ast.FormattedValue)
            if is_piece and isinstance(self._parents[node], ast.JoinedStr | ast.FormattedValue):
                continue
            if isinstance(node, ast.expr | ast.stmt):
                end = (node.end_lineno or 0, node.end_col_offset or 0)
                if (node.lineno, node.col_offset) <= span[:2] and span[2:] <= end:
                    found = node
        # Unpacking is placed at its targets, but fails because of the value.
        while isinstance(getattr(found, "ctx", None), ast.Store):
            found = self._parents[found]
        return found

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def enter(self, call: ast.AST, callee: ast.AST) -> None:
        """Note that ``call`` led to the function in which ``callee`` lies."""
        inside = (one for one in self.ancestors(callee) if isinstance(one, Function | ast.Lambda))
        function = next(inside, None)
        if function is None or function in self.ancestors(call):
            return
        names = self.names_at(call)
        if isinstance(call, ast.Call) and _calls_plainly(call, function):
            positional = (one.arg for one in (*function.args.posonlyargs, *function.args.args))
            given = [*zip(positional, call.args, strict=False)]
            given += [(one.arg or "", one.value) for one in call.keywords]
            found = {name for name, value in given if self.depends(value, names)}
        elif any(self.depends(part, names) for part in operands(call)):
            found = _parameters_of(function)
        else:
            found = set()
        self._parameters[function] = {name for name in found if name not in self._fixed}

    def names_at(self, node: ast.AST) -> set[str]:
        """The names that hold something of the agent's when ``node`` runs."""
        path = [node, *self.ancestors(node)]
        names = set(self._globals)
        for scope in reversed(path[1:]):
            if isinstance(scope, Function):
                names = (names - _parameters_of(scope)) | self._parameters.get(scope, set())
                self._seen = {}
                # An inner function may run at any point after its definition.
                names = self._follow(scope.body, names).union(*self._seen.values())
        names = next((set(self._seen[one]) for one in path if one in self._seen), names)
        for scope in reversed(path):
            if isinstance(scope, ast.Lambda):
                names = (names - _parameters_of(scope)) | self._parameters.get(scope, set())
            elif isinstance(scope, _COMPREHENSIONS):
                for loop in scope.generators:
                    self._bind(loop.target, [loop.iter], names)
        return names

    def depends(self, node: ast.AST, names: set[str]) -> bool:
        if node in self._reads:
            return True
        match node:
            case ast.Name(id=name):
                return name in names or name in self._reading_helpers
            case ast.Attribute(attr=word) if word in _FOLDERS:
                return True
            case ast.Call(func=ast.Name(id="getattr"), args=[ast.Name(id=name), *_]):
                if name in self._fixed:
                    return True
            # Had this call of a helper read the agent's files, it would be among the reads.
            case ast.Call(func=ast.Name(id=name)) if name not in names:
                return any(self.depends(one, names) for one in (*node.args, *node.keywords))
        return any(self.depends(child, names) for child in ast.iter_child_nodes(node))

    def _follow_module(self) -> None:
        """What functions keep in a global or a cache may come from an earlier check's read."""
        definitions = [one for one in self._tree.body if isinstance(one, _DEFINITIONS)]
        for definition in definitions:
            nodes = list(ast.walk(definition))
            if self._reads.intersection(nodes):
                is_lazy = any(isinstance(one, ast.Yield | ast.YieldFrom) for one in nodes)
                keeps = is_lazy or definition.decorator_list or isinstance(definition, ast.ClassDef)
                (self._globals if keeps else self._reading_helpers).add(definition.name)
            own = {name for one in nodes for name in _bound(one)}
            shared = {name for one in nodes if isinstance(one, ast.Global) for name in one.names}
            changed = {name for one in nodes for name in _changed(one)}
            self._globals |= {name for name in shared | (changed - own) if name not in self._fixed}
        reads, self._reads = self._reads, set()
        for _ in definitions:
            known = len(self._globals)
            self._globals |= {one.name for one in definitions if self.depends(one, self._globals)}
            if len(self._globals) == known:
                break
        self._reads = reads

    def _follow(self, body: Iterable[ast.AST], names: set[str]) -> set[str]:
        names = set(names)
        for statement in body:
            for node in (one for part in operands(statement) for one in ast.walk(part)):
                if isinstance(node, ast.NamedExpr):
                    self._bind(node.target, [statement], names)
            self._seen.setdefault(statement, set()).update(names)
            if isinstance(statement, _BRANCHING):
                names = self._follow_branches(statement, names)
            else:
                names = self._follow_plain(statement, names)
        return names

    def _follow_plain(self, statement: ast.AST, names: set[str]) -> set[str]:
        match statement:
            case ast.With():
                for item in statement.items:
                    if item.optional_vars:
                        self._bind(item.optional_vars, [item.context_expr], names)
                self._seen[statement] |= names
                return self._follow(statement.body, names)
            case ast.Assign():
                for target in statement.targets:
                    self._bind(target, [statement.value], names)
            case ast.AnnAssign(value=ast.expr() as value):
                self._bind(statement.target, [value], names)
            case _ if self.depends(statement, names):
                self._spread(statement, names)
        return names

    def _follow_branches(self, statement: ast.AST, names: set[str]) -> set[str]:
        for _ in range(2 if isinstance(statement, ast.For | ast.While) else 1):
            self._seen[statement] |= names
            entering = set(names)
            if isinstance(statement, ast.For):
                self._bind(statement.target, [statement.iter], entering)
            elif isinstance(statement, ast.Match) and self.depends(statement.subject, names):
                self._spread(statement, entering)
            for block in _blocks(statement):
                names |= self._follow(block, entering)
                if isinstance(statement, ast.Try | ast.TryStar):
                    entering |= names
            if self.depends(statement, names):
                self._spread(statement, names)
        return names

    def _bind(self, target: ast.expr, sources: list[ast.AST], names: set[str]) -> None:
        match target, sources:
            case ast.Tuple(elts=targets), [ast.Tuple(elts=values)] if len(targets) == len(values):
                for one, value in zip(targets, values, strict=True):
                    self._bind(one, [value], names)
                return
        bound = {name for one in ast.walk(target) for name in _bound(one)}
        keys = [target.slice] if isinstance(target, ast.Subscript) else []
        if any(self.depends(one, names) for one in (*sources, *keys)):
            self._spread(target, names)
        else:
            names -= bound
        for name in bound:
            self._aliases[name] = {root for one in sources for root in _root(one)}

    def _spread(self, node: ast.AST, names: set[str]) -> None:
        """Count as the agent's whatever ``node`` assigns or changes."""
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        nodes = list(ast.walk(node))
        changed = {name for one in nodes for name in (*_changed(one), *_passed_names(one))}
        changed |= {alias for name in changed for alias in self._aliases.get(name, ())}
        bound = {name for one in nodes for name in _bound(one)}
        if isinstance(node, ast.Assert | ast.Return | ast.Expr):
            # A comprehension's variables do not outlive it.
            bound = set()
        names |= {name for name in changed | bound if name not in self._fixed}


def operands(node: ast.AST) -> list[ast.AST]:
    """What a node works on, which leaves out the blocks of a compound statement."""
    blocks = ast.stmt | ast.excepthandler | ast.match_case
    return [child for child in ast.iter_child_nodes(node) if not isinstance(child, blocks)]


def _blocks(statement: ast.AST) -> Iterator[list[ast.AST]]:
    yield getattr(statement, "body", [])
    for part in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield part.body
    yield getattr(statement, "orelse", [])
    yield getattr(statement, "finalbody", [])


def _calls_plainly(call: ast.Call, function: Function | ast.Lambda) -> bool:
    return (
        isinstance(call.func, ast.Name)
        and call.func.id == getattr(function, "name", None)
        and not (function.args.vararg or function.args.kwarg or unpacks(call))
    )


def unpacks(call: ast.Call) -> list[ast.AST]:
    """The arguments that are written with * or **."""
    starred = (one for one in call.args if isinstance(one, ast.Starred))
    return [*starred, *(one for one in call.keywords if one.arg is None)]


def _parameters_of(function: Function | ast.Lambda) -> set[str]:
    return {one.arg for one in ast.walk(function.args) if isinstance(one, ast.arg)}


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return [name]
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
    return []


def _changed(node: ast.AST) -> list[str]:
    """A method whose result is dropped is called to change its object."""
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            return _root(node)
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            return _root(method)
    return []


def _passed_names(node: ast.AST) -> list[str]:
    """A function whose result is dropped may be called to fill its arguments."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name), args=arguments)) if name != "print":
            return [one.id for one in arguments if isinstance(one, ast.Name)]
    return []


def _root(node: ast.AST) -> list[str]:
    """The ``a`` of ``a.b(c)[d]``."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id] if isinstance(node, ast.Name) else []
