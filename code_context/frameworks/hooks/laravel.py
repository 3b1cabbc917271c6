"""Laravel."""

from code_context.frameworks.hooks.hook import Hook, Hooks

LARAVEL = Hooks(
    languages=("php",),
    packages=("laravel/framework", "illuminate/support", "Illuminate"),
    hooks=(
        # These are found by their place, or by the type that they handle.
        Hook(path=r"/(?:Policies|Observers|Listeners|Livewire|View/Components)/"),
        Hook(holder=r"\w(?:Policy|Observer)\b"),
        Hook(path=r"/database/(?:migrations|seeders|seeds|factories)/"),
        Hook(path=r"/(?:Middleware|Jobs|Commands|Actions|Pipes)/", names="handle terminate failed middleware"),
        Hook(path=r"/Jobs/", names="backoff tries retryUntil uniqueId uniqueFor uniqueVia tags displayName"),
        Hook(path=r"/(?:Events|Broadcasting)/", names=r"broadcast\w+ join"),
        Hook(path=r"/Exceptions/", names="render report context"),
        Hook(names="handle", line=r"\$next\b"),
        Hook(names="compose", holder="Composer"),
        # A model gets these from traits, which have no base.
        Hook(
            holder=r"\btrait\b",
            names=r"(?:boot|initialize|scope|routeNotificationFor)[A-Z]\w* [gs]et\w+Attribute getRouteKey(?:Name)?",
        ),
        Hook(line=r":\s*Attribute\b"),
    ),
)
