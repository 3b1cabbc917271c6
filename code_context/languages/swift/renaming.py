"""Renaming in Swift."""

import re
from collections.abc import Sequence

from code_context.binding.library import words
from code_context.languages.renaming import OVERRIDE_MODIFIER, Renaming

# What the common protocols of the standard library and of Apple's frameworks require.
_REQUIREMENTS = {
    "App Scene View Widget ViewModifier ToolbarContent Commands": "body",
    "ButtonStyle LabelStyle ToggleStyle": "makeBody",
    "AppIntent": "perform title",
    "CaseIterable": "allCases",
    "Codable Encodable": "encode",
    "Collection RandomAccessCollection": "startIndex endIndex index",
    "CustomDebugStringConvertible": "debugDescription",
    "CustomStringConvertible": "description",
    "EnvironmentKey PreferenceKey": "defaultValue reduce",
    "Hashable": "hash",
    "Identifiable": "id",
    "IteratorProtocol AsyncIteratorProtocol": "next",
    "LocalizedError": "errorDescription failureReason recoverySuggestion",
    "PreviewProvider": "previews",
    "RawRepresentable OptionSet": "rawValue",
    "Sequence AsyncSequence": "makeIterator makeAsyncIterator",
    "Shape": "path",
    "UIViewRepresentable": "makeUIView updateUIView makeCoordinator",
    "UIViewControllerRepresentable": "makeUIViewController updateUIViewController makeCoordinator",
}
_REQUIRED_BY = {protocol: words(names) for protocols, names in _REQUIREMENTS.items() for protocol in protocols.split()}
_DELEGATE = re.compile(r"(?:[A-Z]{1,3}(?=[A-Z][a-z]))?(\w+?)(?:Data|Task|Download)?(?:Delegate|DataSource)\w*")


def _standard_interface(name: str, signature: str, bases: Sequence[str]) -> str | None:
    """A delegate's methods start with the name of what it serves, as `tableView` does for `UITableViewDelegate`."""
    for base in bases:
        served = _DELEGATE.fullmatch(base) if "func " in signature else None
        is_delegated = served and any(name.lower().startswith(it.lower()) for it in (served[1], base[: served.end(1)]))
        if is_delegated or name in _REQUIRED_BY.get(base, ()):
            return base
    return None


RENAMING = Renaming(
    reserved=words(
        """_ Any Self as associatedtype break case catch class continue default defer deinit do else enum extension
        fallthrough false fileprivate for func guard if import in init inout internal is let nil operator private
        precedencegroup protocol public repeat rethrows return self static struct subscript super switch throw throws
        true try typealias var where while"""
    ),
    fixed_members=re.compile(
        r"init|deinit|subscript|callAsFunction|dynamicallyCall|wrappedValue|projectedValue|CodingKeys|Type|Protocol"
        r"|appendInterpolation|build(?:Block|PartialBlock|Expression|Optional|Either|Array|FinalResult)"
    ),
    override_mark=OVERRIDE_MODIFIER,
    standard_interface=_standard_interface,
    serving_kinds=("method", "property", "field"),
)
