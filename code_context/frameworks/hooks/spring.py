"""Spring, and what the JVM's libraries reach by reflection."""

from code_context.frameworks.hooks.hook import Hook, Hooks

SPRING = Hooks(
    languages=("java", "kotlin"),
    packages=("springframework", "jackson", "mybatis", "hibernate", "persistence", "quarkus"),
    hooks=(
        # Serializers, binders and mappers go through a bean's accessors.
        Hook(names=r"(?:get|is)[A-Z]\w*", line=r"\bpublic\b.*\(\s*\)"),
        Hook(names=r"set[A-Z]\w*", line=r"\bpublic\b"),
        # Spring Data finds the class that implements a fragment by its name, and Lombok fills in a builder.
        Hook(names=r"\w+Repository(?:Custom)?Impl"),
        Hook(names=r"\w+Builder", is_member=True, text=r"@(?:Super)?Builder\b"),
    ),
)
ANNOTATIONS = Hooks(languages=("java",), packages=(), hooks=(Hook(holder=r"@interface\b"),))
