"""ASP.NET Core."""

from code_context.frameworks.hooks.hook import Hook, Hooks

ASPNET = Hooks(
    languages=("csharp",),
    packages=("Microsoft.NET.Sdk.Web", "AspNetCore"),
    hooks=(
        Hook(holder="Startup", names=r"Configure\w*"),
        Hook(names="Invoke InvokeAsync", line=r"\bHttpContext\b"),
        Hook(names="CreateHostBuilder CreateWebHostBuilder"),
    ),
)
