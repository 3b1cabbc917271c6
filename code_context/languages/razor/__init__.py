"""Razor: the views and pages of ASP.NET, and Blazor's components."""

from dataclasses import replace

from code_context.languages.csharp import CSHARP
from code_context.languages.razor.regions import RazorRegions
from code_context.languages.razor.rules import RazorRules
from code_context.languages.razor.walker import RazorWalker

RAZOR = replace(
    CSHARP,
    name="razor",
    file_names=(".cshtml", ".razor"),
    syntax=replace(CSHARP.syntax, walker=RazorWalker, regions=RazorRegions),
    rules=RazorRules,
    conventions=replace(CSHARP.conventions, nicknames=()),
)
