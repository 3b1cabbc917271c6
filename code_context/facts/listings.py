"""Besides uses, a file lists declarations under keys, so that other files can find them without knowing of it."""

from typing import Literal

# What is listed, and what it is listed by.
Register = Literal[
    "published",  # By dotted name: what is declared under it.
    "opened",  # By dotted name: nothing, but the file opens that namespace.
    "filled",  # By dotted name: nothing, but the file stands in that very namespace.
    "module",  # By a file's path: the declarations that may make it a module of their own.
    "exported",  # By a module's name: the imports that importing it stands for.
    "module",  # By a module's name: nothing, but the file declares that module.
    "using",  # By dotted name, which may end in "*": the imports that a namespace passes on to other files.
    "attached",  # By a type's name: what adds members or bases to it from outside.
    "aliasing",  # By a type's name: the aliases that stand for it.
    "adopting",  # By an interface's name: the blocks that make a type implement it from outside.
    "importing",  # By a module's name: nothing, but the file imports it.
    "extension",  # By name: extension functions and properties.
    "enrichment",  # By name: the members that the compiler may add to a receiver, from any implicit scope.
    "conversion",  # By nothing: the functions that the compiler may apply to a receiver to find a member.
    "namespaced",  # By name: the functions in namespaces, which a call may find through its arguments.
    "implicit",  # By name: the methods of interfaces that a type can implement without saying so.
    "concrete",  # By a library type's full name: nothing, but the file shows that it is no interface.
    "body",  # By name: the bodies that stand apart from their methods.
    "rpc",  # By name, in lower case and without underscores: the methods of remote services.
    "passed",  # By the name that is called: the calls that pass something, each as a nameless declaration.
    "heir",  # By its base's name: the classes that inherit.
    "everywhere",  # By nothing: the imports that hold in every file.
    "start",  # By nothing: the definitions that a mark makes the start of a program.
    "helper",  # By the name that templates call them by: tags, filters and functions.
    "template",  # By a template's stem: nothing, but the file may render or include it.
    "respelt",  # By a name in lower case: nothing, but the file writes it in another case, as its aliases say.
    "framework",  # By a framework's name, nothing, but the file shows that it is in use; by other words, as it likes.
]

# Uses and these share one table. No name starts with this.
KEY_MARK = " "


def key_of(register: Register, name: str) -> str:
    return f"{KEY_MARK}{register} {name}"


def template_stem(path: str) -> str:
    """What a template's path shares with every name for it."""
    return path.rpartition("/")[2].partition(".")[0]
