"""Angular, and NestJS, which is modelled on it. A class need not say that it implements these."""

from code_context.frameworks.hooks.hook import SCRIPTS, Hook, Hooks

ANGULAR = Hooks(
    languages=SCRIPTS,
    packages=("@angular/core",),
    hooks=(
        Hook(
            is_member=True,
            names=r"""ng[A-Z]\w+ transform can(?:Activate|ActivateChild|Deactivate|Load|Match) resolve intercept
            writeValue registerOn\w+ setDisabledState validate handleError""",
        ),
    ),
)
NESTJS = Hooks(
    languages=SCRIPTS,
    packages=("@nestjs/core", "@nestjs/common"),
    hooks=(
        Hook(
            is_member=True,
            names="""onModule(?:Init|Destroy) onApplication(?:Bootstrap|Shutdown) beforeApplicationShutdown configure
            use canActivate intercept transform catch validate afterInit handleConnection handleDisconnect execute""",
        ),
    ),
)
