"""Prompts: the steps of a common job, spelt with the tools that a profile offers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from code_context import limits
from code_context.errors import InvalidArgument, LimitExceeded, NotFound


@dataclass(frozen=True, slots=True)
class PromptStep:
    goal: str
    # Calls that reach the goal, best first. Without any, the goal is something that the agent does by itself.
    calls: tuple[str, ...] = ()
    otherwise: str = ""  # What to do where no call is offered; without it, the step is left out.

    def render(self, offered: Collection[str]) -> str | None:
        if not self.calls:
            return self.goal
        if call := next((each for each in self.calls if tool_of(each) in offered), None):
            return f"{self.goal}: {call}."
        if "discover_tools" in offered:
            return f'{self.goal}: discover_tools(task="{self.goal}"), then execute_tool.'
        return f"{self.goal}: {self.otherwise}." if self.otherwise else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """It has one argument, since some clients deal the words that follow a prompt out among its arguments."""

    name: str
    title: str
    description: str
    argument: str
    argument_help: str
    default: str | None = None  # Without one, the argument is required.
    request: str
    steps: tuple[PromptStep, ...]

    def render(self, arguments: Mapping[str, str], offered: Collection[str]) -> str:
        steps = filter(None, (step.render(offered) for step in self.steps))
        numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        return f"{self.request}\n\n{self.argument}: {self._subject(arguments)}\n\n{_PROJECT}\n{numbered}"

    def _subject(self, arguments: Mapping[str, str]) -> str:
        if unknown := next((name for name in arguments if name != self.argument), None):
            raise InvalidArgument(f"{self.name} takes no {unknown[:80]!r}. Its one argument is {self.argument}.")
        subject = arguments.get(self.argument, "").strip() or self.default
        if subject is None:
            raise InvalidArgument(f"{self.name} needs {self.argument}. {self.argument_help}")
        if len(subject) > limits.QUERY_CHARACTERS:
            raise LimitExceeded(f"{self.argument} can have {limits.QUERY_CHARACTERS:,} characters at most. Send less.")
        return subject


def tool_of(call: str) -> str:
    return call.partition("(")[0]


def prompt_named(name: str) -> Prompt:
    if found := next((each for each in PROMPTS if each.name == name), None):
        return found
    raise NotFound(f"No prompt is called {name[:80]!r}. Choose from {', '.join(each.name for each in PROMPTS)}.")


_PROJECT = (
    "Use the code-context tools. Unless a project is named above, project_id is the absolute path of the repository "
    "that you are working in."
)
_CONTEXT = PromptStep("Gather the code that this task needs", ("get_context(task)",))
_NOTES = PromptStep("Look for notes that earlier work left", ("recall_notes(query)",))
_READ = PromptStep("Read the source of whatever you will quote or edit", ("get_chunk(chunk_id)",))
_IMPACT = PromptStep("Find what else a change would break, and the tests to run", ("analyze_impact(symbol)",))

PROMPTS = (
    Prompt(
        name="onboard_repository",
        title="Onboard a repository",
        description="Learn what a repository does, how it is laid out and where to start reading.",
        argument="project_id",
        argument_help="A project's id or absolute path.",
        default="the repository that you are working in",
        request="Give me a first tour of this project.",
        steps=(
            PromptStep("Get an overview of the project", ("get_overview()", "get_outline()")),
            _NOTES,
            PromptStep("Outline the two or three folders that matter most", ("get_outline(path)",)),
            PromptStep("Find where it starts, and how it is built and tested", ("search_code(query), once for each",)),
            PromptStep("Follow the calls from the main entry point", ('trace_calls(symbol, direction="callees")',)),
            PromptStep(
                "Report in a page: its purpose, its modules, one path through it, how to test it, and the five "
                "definitions to read first. Give path:line for each claim."
            ),
        ),
    ),
    Prompt(
        name="review_changes",
        title="Review changes",
        description="Review what has changed since a git ref, and the code that depends on it.",
        argument="since",
        argument_help="A git ref, such as `main...` for a whole branch. By default, uncommitted work.",
        default="HEAD",
        request="Review the changes in this project. Do not edit anything.",
        steps=(
            PromptStep("List the changed files and symbols", ("get_changes(since)",), "run `git diff --stat`"),
            PromptStep(
                "Find what those changes would break, what a rename left behind, and the tests to run",
                ("analyze_impact(since)",),
            ),
            PromptStep("Read the diff, and each changed definition whole", ("get_chunk(chunk_id)",)),
            PromptStep("Check every use of a symbol whose signature changed", ("find_references(symbol)",)),
            PromptStep(
                "Report faults first, each with path:line and an input that shows it; then callers that were not "
                "updated; then changes that no test covers."
            ),
        ),
    ),
    Prompt(
        name="trace_impact",
        title="Trace impact",
        description="Find what a change to a symbol or a file would affect.",
        argument="target",
        argument_help="A symbol, such as Class.method, or a file.",
        request="Work out what a change to this target would affect. Do not edit anything.",
        steps=(
            PromptStep("Find where the symbol is defined", ("find_symbol(symbol)",)),
            PromptStep("Find what a change would break", ("analyze_impact(symbol), or with path for a file",)),
            PromptStep("Trace its callers up to the entry points", ("trace_calls(symbol)",)),
            PromptStep("Read each `possible` use, and decide whether it is one", ("get_chunk(chunk_id)",)),
            PromptStep("Go through the mentions in strings, templates and configuration. There is no need to grep."),
            PromptStep(
                "Report what must be edited, what may behave differently, the tests to run, and what is uncertain."
            ),
        ),
    ),
    Prompt(
        name="prepare_fix",
        title="Prepare a fix",
        description="Find the cause of a bug, and plan the smallest safe fix.",
        argument="problem",
        argument_help="The bug, in your words or as it was reported.",
        request="Find the cause of this problem and plan a fix. Do not edit anything yet.",
        steps=(
            _CONTEXT,
            _READ,
            PromptStep("See the commit history of the suspect code", ("search_history(symbol)",), "run `git log -L`"),
            _IMPACT,
            PromptStep(
                "Report the cause with path:line, the smallest fix, a test that fails today, and the tests to run."
            ),
        ),
    ),
    Prompt(
        name="debug_error",
        title="Debug an error",
        description="Go from an error message or a traceback to its cause.",
        argument="error",
        argument_help="The message or the whole traceback.",
        request="Find what causes this error.",
        steps=(
            PromptStep("Locate the code that fails", ("search_code(query), with the whole error as the query",)),
            _READ,
            PromptStep("Trace the callers that bring the bad value", ("trace_calls(symbol)",)),
            PromptStep("If it used to work, see the commit history", ("search_history(symbol)",), "run `git log -L`"),
            PromptStep("Reproduce it if you can. Report the cause with path:line, how you know, and the fix."),
        ),
    ),
    Prompt(
        name="implement_feature",
        title="Implement a feature",
        description="Add a feature in the way that the project already does similar things.",
        argument="feature",
        argument_help="What to build.",
        request="Implement this feature.",
        steps=(
            _CONTEXT,
            PromptStep("Find the most similar existing feature, and its tests, to follow", ("search_code(query)",)),
            _READ,
            _IMPACT,
            PromptStep("Write the code and its tests. Answers include your edits at once."),
            PromptStep("Find what your changes would break", ('analyze_impact(since="HEAD")',)),
            PromptStep("Run the tests that it names, and report what you changed."),
        ),
    ),
    Prompt(
        name="collect_context",
        title="Collect minimal context",
        description="Collect the least code that is enough to do a task, for you or for another agent.",
        argument="task",
        argument_help="The task, in plain words.",
        request="Collect the least code that is enough for this task. Do not do the task.",
        steps=(
            _CONTEXT,
            PromptStep("Only if something is missing, look for it", ("search_code(query, limit=5)",)),
            PromptStep("Read a definition, never its whole file", ("get_chunk(chunk_id)",)),
            PromptStep("Report each piece as path:lines and chunk id, with one line on why it is needed."),
        ),
    ),
)
