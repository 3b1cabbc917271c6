"""Pydantic, SQLAlchemy, Alembic, Celery, pytest, and the servers and tools that read a Python file."""

from code_context.frameworks.hooks.hook import ClosedBase, Hook, Hooks

PYDANTIC = Hooks(
    languages=("python",),
    packages=("pydantic", "sqlmodel", "pydantic_settings", "fastapi"),
    hooks=(Hook(names="Config", is_member=True),),
    closed_bases=(
        ClosedBase(
            types=r"pydantic\.BaseModel sqlmodel\.SQLModel pydantic(?:_settings)?\.BaseSettings",
            hooks=r"model_\w+ settings_customise_sources dict json copy schema\w* parse_\w+ from_orm validate _\w+",
        ),
    ),
)
ALEMBIC = Hooks(
    languages=("python",),
    packages=(),
    hooks=(Hook(names=r"upgrade\w* downgrade\w*", text=r"\bdown_revision\b"),),
)
CELERY = Hooks(
    languages=("python",),
    packages=("celery",),
    hooks=(Hook(names=r"(?:CELERY|CELERYD|CELERYBEAT|BROKER)_\w+"), Hook(path=r"/celeryconfig\.py$")),
)
FLASK = Hooks(
    languages=("python",),
    packages=("flask",),
    hooks=(
        Hook(names="create_app make_app", is_member=False),
        Hook(path=r"/(?:config|settings)[^/]*(?:\.py$|/)", names=r"[A-Z][A-Z\d_]*"),
        # What Flask-Login asks of a user.
        Hook(names="is_authenticated is_active is_anonymous get_id", is_member=True),
    ),
)
PYTHON_TOOLS = Hooks(
    languages=("python",),
    packages=(),
    hooks=(
        Hook(names=r"pytest_\w+"),
        Hook(path=r"/(?:conftest|gunicorn[._]conf\w*|noxfile|fabfile|dodo|locustfile)\.py$"),
        Hook(path=r"/[aw]sgi\.py$", names="app application"),
        Hook(names="(?:lambda_)?handler", line=r"\(\s*event\b"),
    ),
)
