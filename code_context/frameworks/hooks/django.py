"""Django and Django REST framework."""

from code_context.frameworks.hooks.hook import ClosedBase, Hook, Hooks

DJANGO = Hooks(
    languages=("python",),
    packages=("django",),
    hooks=(
        Hook(path=r"settings[^/]*(?:\.py$|/)", names=r"[A-Z][A-Z\d_]*", is_member=False),
        Hook(path=r"/management/commands/", names="Command handle handle_app_config handle_label add_arguments"),
        Hook(path=r"/migrations/", names="Migration"),
        Hook(path=r"urls[^/]*(?:\.py$|/)", names=r"handler\d{3} urlpatterns app_name"),
        Hook(names="Meta Media", is_member=True),
        # Middleware, authentication backends, converters and database routers have no base.
        Hook(names="process_(?:request|view|exception|template_response|response)", is_member=True),
        Hook(holder="Backend|Auth", names=r"a?authenticate\w* a?get_user a?has_\w*perms? a?get_\w+_permissions"),
        Hook(holder="Converter", names="to_python to_url"),
        Hook(holder="Router", names="db_for_read db_for_write allow_relation allow_migrate"),
        Hook(holder="Validator", names="validate get_help_text password_changed"),
        # These are as often in a mixin, which has no base either.
        Hook(
            holder="Mixin",
            names=r"""clean(?:_\w+)? validate(?:_\w+)? get_\w+ has_\w*permission perform_\w+ form_(?:in)?valid dispatch
            test_func save(?:_\w+)? to_representation to_internal_value formfield_for_\w+""",
        ),
    ),
    closed_bases=(
        ClosedBase(
            types=r"django\.db\.models\.(?:\w+\.)?(?:Model|TextChoices|IntegerChoices)",
            hooks=r"""a?save(?:_base)? a?delete clean(?:_fields)? full_clean validate_\w+ a?refresh_from_db from_db
            check natural_key get_absolute_url get_\w+_display get_(?:next|previous)_\w+ get_deferred_fields
            get_constraints serializable_value prepare_database_save \w+_error_message pk label _\w+""",
        ),
    ),
)
