"""Every tool, and which profile offers it."""

from typing import NamedTuple

from code_context.tools import (
    changes,
    check,
    checkpoints,
    context,
    dead_code,
    dependencies,
    history,
    impact,
    notes,
    outline,
    overview,
    projects,
    query,
    references,
    rename,
    search,
    source,
    status,
    symbols,
    text,
    trace,
    validation,
)
from code_context.tools.declare import Tool
from code_context.tools.discovery import discovery_tools

_EVERYDAY: tuple[Tool, ...] = (
    projects.register_project,
    projects.list_projects,
    projects.remove_project,
    status.index_project,
    status.get_index_status,
    search.search_code,
    text.search_text,
    symbols.find_symbol,
    references.find_references,
    source.get_chunk,
    outline.get_outline,
    context.get_context,
    trace.trace_calls,
    impact.analyze_impact,
    rename.plan_rename,
)
FULL: tuple[Tool, ...] = (
    *_EVERYDAY,
    overview.get_overview,
    dependencies.get_dependencies,
    dead_code.find_dead_code,
    changes.get_changes,
    history.search_history,
    query.query_index,
    check.check_index,
    notes.record_note,
    notes.recall_notes,
    notes.delete_note,
    checkpoints.create_checkpoint,
    checkpoints.list_checkpoints,
    checkpoints.restore_checkpoint,
    checkpoints.delete_checkpoint,
    rename.apply_rename,
    validation.run_validation,
)
_DISCOVERY = discovery_tools(FULL)
CORE = (*_EVERYDAY, *_DISCOVERY)
MINIMAL: tuple[Tool, ...] = (
    search.search_code,
    source.get_chunk,
    *_DISCOVERY,
)
ALL = (*FULL, *_DISCOVERY)

# Some clients keep only the first 512 characters.
_OPENING = (
    "Search, symbols and references for the code on this machine, always current with the disk. "
    "Pass your repository's absolute path as project_id; no set-up call is needed. "
)
_CHOOSING = (
    "Behaviour, a bug report or a traceback: search_code. A known name, a library's too: find_symbol. "
    "Exact text: search_text. Starting a task: get_context. Changing shared code: find_references or analyze_impact. "
    "Renaming: plan_rename. Read before editing: get_chunk."
)
_BEYOND_CORE = " Overview, imports, dead code, history: discover_tools."
_READING = (
    "\n`resolved` uses are bound by the language's rules; check `possible` ones, and the mentions in strings, "
    "templates and docs. Every line that grep -w would show is listed or counted, so do not grep afterwards. "
    'After an edit, analyze_impact with since="HEAD" finds what is left. '
    "A reply ends with what it left out or did not search: pass its cursor for more."
)
_DISCOVERING = (
    "search_code finds code by behaviour or name; read a hit with get_chunk before editing it. "
    "For definitions, references, call traces, impact or history, call discover_tools, then execute_tool."
)


class Profile(NamedTuple):
    route: str
    tools: tuple[Tool, ...]
    instructions: str


PROFILES = {
    "core": Profile("/mcp", CORE, _OPENING + _CHOOSING + _BEYOND_CORE + _READING),
    "full": Profile("/mcp/full", FULL, _OPENING + _CHOOSING + _READING),
    "minimal": Profile("/mcp/minimal", MINIMAL, _OPENING + _DISCOVERING),
}
