"""Bounds on what users can send or index. The comment above each one describes it in docs/reference.md."""

# One HTTP request. A larger one is refused.
REQUEST_BYTES = 4 * 1024 * 1024
# A query or a task. A longer one is refused.
QUERY_CHARACTERS = 50_000
# A path or a name. A longer one is refused.
PATH_CHARACTERS = 4096
# Globs that the braces in one `path` can stand for.
GLOB_CHOICES = 64
# The largest `limit`.
PAGE_ITEMS = 200
# The largest `token_budget`.
TOKEN_BUDGET = 100_000
# Lines that `search_text` can page through, or that a rename lists for review. The rest are counted.
LISTED_MATCHES = 20_000
# The largest `context` of `search_text`.
CONTEXT_LINES = 50
# One `search_text`. Files not reached by then are counted.
TEXT_SEARCH_SECONDS = 20
# Files examined for the uses of one symbol. The rest are counted.
REFERENCE_FILES = 3000
# Overloads, or other definitions of a name in one place, that are told apart. With more, each use is possible.
NAMESAKES = 500
# The largest `depth` of `trace_calls`.
TRACE_DEPTH = 10
# Files examined by one `trace_calls` or `analyze_impact`. The reply says when it was cut short.
WALKED_FILES = 600
# Names whose lines one `analyze_impact` accounts for. The reply says when there are more.
ACCOUNTED_NAMES = 200
# Processor time for binding names in one question, or for ranking key symbols. The reply says when it was cut short.
ANALYSIS_SECONDS = 10
# Other projects whose uses a reply counts without `across_projects`. It says how many more there are.
COUNTED_PROJECTS = 12
# Processor time for counting those uses. The reply says when it was cut short.
COUNTING_SECONDS = 2
# Processor time for binding names in one rename. One that needs more is refused.
RENAME_SECONDS = 60
# Processor time for one file's part in the ranking of key symbols. Its later uses do not count.
FILE_GRAPH_SECONDS = 2

# A file. A larger one is skipped, and status names it.
FILE_BYTES = 2 * 1024 * 1024
# A notebook with its outputs. Without them it must fit the limit on a file.
NOTEBOOK_BYTES = 32 * 1024 * 1024
# A file of an installed package. A larger one is skipped, and the reply names it.
PACKAGE_FILE_BYTES = 8 * 1024 * 1024
# A line in a reply. A longer one is searched whole, and shown shortened.
SHOWN_LINE_CHARACTERS = 2000
# Levels of nesting in a file's syntax. A deeper file is searchable as text, and status names it.
SYNTAX_NESTING = 500
# Parsing one file. A slower one is searchable as text, and status names it.
PARSE_SECONDS = 10
# Paragraphs and list items in a Markdown file. One with many more has no headings, and status names it.
MARKDOWN_BLOCKS = 40_000
# Files in one project. A larger project is refused.
PROJECT_FILES = 500_000
# Projects being indexed, or waiting for that. One more is refused.
QUEUED_JOBS = 256
# A client's configuration file. `install` leaves a larger one untouched.
CLIENT_FILE_BYTES = 64 * 1024 * 1024
# What a hook adds to a tool's result. What does not fit is counted.
HINT_CHARACTERS = 400
# Processor time for binding names in one step of a hook. Uses not reached by then are not told.
HINT_SECONDS = 2

# How long a call waits for a first index, before `not_ready`.
FIRST_INDEX_WAIT_SECONDS = 45
# How long a question about `*`, or across projects, waits for first indexes. It then names those projects.
ALL_PROJECTS_WAIT_SECONDS = 10
# How long an answer waits for changed files, before it counts them in `pending_files`.
EDIT_WAIT_SECONDS = 5
# How long an answer waits for files of installed packages to be parsed. It says what it lacks, and the next goes on.
LIBRARY_WAIT_SECONDS = 20
# How long the index of an installed package is kept when no question reads it.
UNUSED_PACKAGE_DAYS = 30
# How long a search waits for the model to load, before it answers without vectors.
MODEL_LOAD_WAIT_SECONDS = 20

# Changed files whose symbols are compared. The rest are listed as not compared.
COMPARED_FILES = 1000
# Old text read for one comparison. Files past it are listed as not compared.
COMPARED_BYTES = 64 * 1024 * 1024
# One `search_history`. The reply says when it was cut short.
HISTORY_SECONDS = 10
# Commits of one kind of match that `search_history` can page through. The reply says when there are older ones.
HISTORY_COMMITS = 200
# A note. A longer one is refused.
NOTE_CHARACTERS = 10_000
# Anchors of one note.
NOTE_ANCHORS = 100
# A checkpoint's name. A longer one is refused.
CHECKPOINT_NAME_CHARACTERS = 100
# A file that a restore would overwrite. A larger one cannot be saved first, so the restore is refused.
UNDO_FILE_BYTES = 64 * 1024 * 1024
# Automatic checkpoints kept for a project.
AUTOMATIC_CHECKPOINTS = 20
# How long an automatic checkpoint is kept in any case, if it holds a file that its restore deleted.
UNDO_DAYS = 30
# How long the checkpoints of a removed worktree are kept.
REMOVED_WORKTREE_DAYS = 14
# How long the checkpoints of any other folder are kept, once it is found nowhere though its disk is there.
VANISHED_FOLDER_DAYS = 180
# One `query_index` statement.
SQL_SECONDS = 10
# Memory for one `query_index` statement.
SQL_MEMORY_BYTES = 256 * 1024 * 1024
# Rows that `query_index` can page through.
SQL_ROWS = 10_000

# Tool calls that the console lists.
RECENT_CALLS = 200
# Log lines that the console lists.
RECENT_LOG_LINES = 200
# How long a link from the `console` command works.
CONSOLE_LINK_SECONDS = 120
# How long a browser stays signed in.
CONSOLE_SIGN_IN_HOURS = 24
# How long the console may spend on colouring what it shows. The rest stays plain.
COLOURING_SECONDS = 20
# Clients that follow events at once.
EVENT_READERS = 100
# How long a client may leave events unread, once its connection's buffers are full, before it is dropped.
SLOW_READER_SECONDS = 10
