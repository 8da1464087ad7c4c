"""Make the package itself a wrong port, by editing the code of one function in memory."""

import ast
import copy
import inspect
import re
import tomllib
import warnings
from contextlib import contextmanager
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import numpy as np

from fewlabels.conformance import first_divergence

DOCS = Path(__file__).parents[2] / "docs"
CHOOSERS = {"min", "max", "np.minimum", "np.maximum"}


def functions_of(module):
    """The functions and methods that a module defines, by name."""
    owners = [module, *(value for value in vars(module).values() if inspect.isclass(value))]
    found = {}
    for value in (value for owner in owners for value in vars(owner).values()):
        match value:
            case classmethod():
                value = value.__func__
            case property():
                value = value.fget
            case cached_property():
                value = value.func
        if inspect.isfunction(value) and value.__code__.co_filename == module.__file__:
            found[f"{module.__name__.partition('.')[2]}.{value.__qualname__}"] = value
    return {name: value for name, value in found.items() if "__annotate" not in name}


@cache
def source_of(function):
    """Its code without comments, docstring, annotations or decorators, a statement a line."""
    tree = ast.parse("if True:\n" + re.sub(r"(?m)^", " ", inspect.getsource(function)))
    (node,) = tree.body[0].body
    node.decorator_list, node.returns = [], None
    node.body = node.body[bool(ast.get_docstring(node)) :]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(node)


def _either(test):
    """A condition made true, and false. One that also assigns is still computed."""
    assigns = any(isinstance(node, ast.NamedExpr) for node in ast.walk(test))
    form = f"[{ast.unparse(test)}, %s][1]" if assigns else "%s"
    return [ast.parse(form % value, mode="eval").body for value in (True, False)]


def _without_each(operands, join):
    rests = (operands[:i] + operands[i + 1 :] for i in range(len(operands)))
    return [join(rest) if len(rest) > 1 else rest[0] for rest in rests]


def _ways(node):
    """The part of this node that makes a choice, and what would fix the choice each way."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.comprehension(ifs=[test]):
            return test, _either(test)
        case ast.BoolOp(op=op, values=values):
            return node, _without_each(values, lambda rest: ast.BoolOp(op, rest))
        case ast.BinOp(left=ast.Dict()):
            pass
        case ast.BinOp(op=ast.BitOr() | ast.BitAnd(), left=left, right=right):
            return node, [left, right]
        case ast.Call(func=name, args=[_, _, *_] as values) if ast.unparse(name) in CHOOSERS:
            return node, _without_each(values, lambda rest: ast.Call(name, rest))
        case ast.Call(func=ast.Attribute(attr="where"), args=[test, _, _]):
            return test, _either(test)
        case ast.Call(func=ast.Attribute(attr="clip"), args=[value, low, high]):
            bounds = [(ast.Constant(None), high), (low, ast.Constant(None))]
            return node, [ast.Call(node.func, [value, *pair], node.keywords) for pair in bounds]
    return None, []


def _shown(way):
    return re.sub(r"^\[.*, (True|False)\]\[1\]$", r"\1", ast.unparse(way))


def branches_of(function):
    """Each choice that a function makes, fixed each way: a description, and the new source."""
    tree, mutants = ast.parse(source_of(function)), {}
    for node in ast.walk(tree):
        choice, ways = _ways(node)
        for way in ways:
            name = f"{ast.unparse(choice)} -> {_shown(way)}"
            while name in mutants:
                name += " again"
            mutants[name] = ast.unparse(copy.deepcopy(tree, {id(choice): way}))
    return mutants


def edited(function, *old_and_new):
    """A function's source with each old text, which it must have, replaced by the new."""
    source = source_of(function)
    for old, new in zip(old_and_new[::2], old_and_new[1::2], strict=True):
        assert old in source, f"{old!r} is no longer in\n{source}"
        source = source.replace(old, new)
    return source


@contextmanager
def running(function, source):
    """Within the block, every caller of `function` runs this source instead."""
    scope, right = dict(function.__globals__), function.__code__
    exec(source, scope)
    function.__code__ = scope[function.__name__].__code__
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        function.__code__ = right


def caught_at(case, steps, precision="float64"):
    """Where `compare` would stop a port: the step's name and the array. None if it passes."""

    def until_it_crashes():
        try:
            yield from steps()
        except Exception:
            return

    tolerance = getattr(case, f"{precision}_tolerance")
    found = first_divergence(case.steps, until_it_crashes(), tolerance)
    return found and (found.step, found.array)


def traps_on(page):
    """The rows of a page's table of traps: each mistake's case, step and array."""
    table = (DOCS / page).read_text(encoding="utf-8").partition("| Mistake |")[2].split("\n\n")[0]
    rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return {mistake: (case, (step, array or None)) for mistake, case, step, array in rows}


def all_branches(package, modules):
    """The function and its new source, for each choice in these modules forced each way."""
    return {
        (name, branch): (function, source)
        for module in modules
        for name, function in functions_of(import_module(f"{package}.{module}")).items()
        for branch, source in branches_of(function).items()
    }


class BranchTable:
    """A file that says where the kit notices each forced choice, or why it cannot."""

    def __init__(self, name):
        self.table = tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        self.entries = {
            (function, branch): entry
            for function, branches in self.table.items()
            for branch, entry in branches.items()
            if branch != "*"
        }
        self.places = {
            key: (entry[0], (*entry[1:], None)[:2])
            for key, entry in self.entries.items()
            if isinstance(entry, list)
        }

    def due(self, branches):
        """Those that need an entry. A "*" excuses a whole function."""
        return {key for key in branches if "*" not in self.table.get(key[0], {})}
