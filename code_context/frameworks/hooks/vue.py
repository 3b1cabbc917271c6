"""Vue and Nuxt."""

from code_context.frameworks.hooks.hook import DEFAULT_EXPORT, SCRIPTS, Hook, Hooks

VUE = Hooks(
    languages=SCRIPTS,
    packages=("vue", "nuxt"),
    hooks=(
        Hook(
            is_member=True,
            names=r"""data setup render install before(?:Create|Mount|Update|Destroy|Unmount|Route\w+) created
            mounted updated destroyed unmounted (?:de)?activated errorCaptured serverPrefetch asyncData head""",
        ),
    ),
)
NUXT = Hooks(
    languages=SCRIPTS,
    packages=("nuxt",),
    hooks=(
        Hook(path="/(?:pages|layouts|middleware|plugins|server|modules|composables|utils)/", line=DEFAULT_EXPORT),
        Hook(path="/store/", names="state getters mutations actions nuxtServerInit"),
    ),
)
