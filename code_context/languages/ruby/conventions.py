"""The habits of Ruby projects and their tools."""

import re

from code_context.languages.build_files import BuildFile, dependencies_matching
from code_context.languages.conventions import (
    NOTHING,
    BuildConventions,
    CodeConventions,
    Conventions,
    FileConventions,
    ImportConventions,
    SourceRoot,
    TestConventions,
    TraceConventions,
    first_match,
)

CONVENTIONS = Conventions(
    nicknames=("rb",),
    files=FileConventions(
        source_roots=(SourceRoot(re.compile(r"/(?:app|lib)/(?=.*\.e?rb$)"), overrules=("example",)),),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=("main",),
    ),
    imports=ImportConventions(
        library_of=first_match(r"\w[\w.:+-]*"),
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("def", "class"),
        receiver=NOTHING,
        own_qualifiers=("self",),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=re.compile(r"(?:::|\b[A-Z]\w*[a-z]\.)$"),
        exports_unmarked="members",
        private_prefixes=("_",),
        called_by_name=re.compile(
            r"to_[a-z]+|inspect|each|call|hash|eql\?|coerce|succ|deconstruct(?:_keys)?|marshal_(?:dump|load)"
            r"|method_\w+|const_missing|respond_to_missing\?|inherited|included|extended|prepended|initialize_\w+"
        ),
        accessor=NOTHING,
        plain_decorators=(),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=NOTHING,
        functions=re.compile(r"^test"),
        classes=re.compile(r"^Test|(?:Tests?|TestCase|Spec)$"),
        marks=NOTHING,
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=re.compile(r":in [`'](?:.* in )?(?:<module[^']*|([^']+))'"),
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(
            BuildFile("Gemfile", "Bundler", dependencies_matching(r"""^\s*gem ["']([\w-]+)""")),
            BuildFile(".gemspec", "RubyGems", dependencies_matching(r"""dependency\(? ?["']([\w-]+)""")),
        ),
        main_functions=("main",),
        starting_paths=re.compile(r"/config\.ru$"),
        starting_variables=(),
        toolchain_variables=("RBENV_ROOT", "GEM_PATH", "GEM_HOME"),
        prompt_output={},
    ),
)
