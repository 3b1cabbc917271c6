"""Rails, and the gems that most applications add to it."""

from code_context.frameworks.hooks.hook import ClosedBase, Hook, Hooks

RAILS = Hooks(
    languages=("ruby",),
    packages=("rails", "railties", "activerecord", "active_record"),
    hooks=(
        Hook(path=r"/bin/|/config/boot\.rb$", names="APP_PATH ENGINE_PATH ENGINE_ROOT APP_ROOT"),
        # These are loaded by their place. A helper's methods are not spared: views are read.
        Hook(path=r"/app/(?:helpers|policies|serializers|decorators)/", line=r"^\s*(?:module|class)\b"),
        Hook(path=r"/app/policies/", names=r"\w+\? resolve permitted_attributes\w*"),
        Hook(path=r"/config/|/db/migrate/"),
        Hook(names="ClassMethods table_name_prefix table_name_suffix use_relative_model_naming\\? default_url_options"),
        Hook(names="perform", is_member=True),
        Hook(names=r"matches\?", holder="Constraint"),
        Hook(names="delivering_email delivered_email previewing_email", is_member=True),
        Hook(names=r"(?:before|after|around)_(?:validation|save|create|update|destroy|commit|rollback)\w*"),
        # An association also deletes, validates and counts, and a form may set an attribute.
        Hook(line=r"^\s*(?:has_many|has_one|belongs_to|has_and_belongs_to_many|attr_accessor|attr_writer)\b"),
    ),
    closed_bases=(
        ClosedBase(
            types=r"ActiveRecord\W+Base ActiveSupport\W+Concern",
            hooks=r"""(?:as|to|before|after|around|autosave|validate|reset|find_for|find_by|send|ransack\w+)_\w+
            \w*(?:attribute|column|table_name|cache_|primary_key|serializ|friendly_id|slug|password|remember)\w*\??
            \w*(?:authentic|confirm|sti_|polymorphic|search_|index|_changed|_required|_type|param)\w*\??
            (?:readonly|persisted|new_record|valid|destroyed|changed|abstract_class|access_locked)\?
            (?:save|update|destroy|delete|create|touch|reload)!? model_name default_scope inactive_message
            policy_class timeout_in flipper_id _\w+""",
        ),
    ),
)
