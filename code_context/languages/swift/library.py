"""What binding must know of Swift's standard library, and of the frameworks that come with it without source."""

from code_context.binding.library import Gives, Library, results, words

# The type of `$name`. Whatever the wrapper is, reading a member of it nearly always reads that of the wrapped value.
PROJECTED = "Projected"
KEYED = "KeyedContainer"  # For encoding or for decoding.

_NUMBERS = "Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64 Double Float CGFloat"
_VIEWS = """
    AnyView AsyncImage Button Canvas Capsule Circle Color ColorPicker Content ContentUnavailableView DatePicker
    DisclosureGroup Divider EmptyView ForEach Form GeometryReader Grid GridRow Group GroupBox HStack Image Label
    LabeledContent LazyHGrid LazyHStack LazyVGrid LazyVStack LinearGradient Link List Menu NavigationLink
    NavigationSplitView NavigationStack NavigationView Picker ProgressView Rectangle RoundedRectangle ScrollView
    ScrollViewReader Section SecureField Shape ShareLink Slider Spacer Stepper TabView Table Text TextEditor TextField
    Toggle UIViewControllerRepresentable UIViewRepresentable NSViewRepresentable VStack ViewThatFits ZStack
"""
_CONTROLS = "UIButton UITextField UISwitch UISlider UISegmentedControl"
_UI_VIEWS = """
    UIControl UILabel UIImageView UIStackView UIScrollView UITableView UICollectionView UITextView UITableViewCell
    UICollectionViewCell UIWindow
"""
_CONTROLLERS = """
    UINavigationController UITabBarController UITableViewController UICollectionViewController UIAlertController
    UISplitViewController UIHostingController
"""
_COLLECTION = "Collection Sequence"
_ORDERED = f"RangeReplaceableCollection BidirectionalCollection {_COLLECTION}"

NUMBERS = words(_NUMBERS)
# No type derives from these.
CONCRETE = NUMBERS | words("String Bool Character Array Dictionary Set URL URLRequest Data Date UUID Result Range")
FINAL = CONCRETE | words("CGPoint CGRect CGSize Color Font Image Text EnvironmentValues")
# These derive from nothing but `NSObject`.
ROOT_CLASSES = words("Bundle DispatchQueue FileManager NotificationCenter OperationQueue URLSession UserDefaults")
# A literal of the key's type can also be one of these.
LITERAL_TYPES = {"Int": NUMBERS, "Double": NUMBERS, "String": words("Character"), "Array": words("Set")}

# What a leading dot stands for in the arguments of SwiftUI's modifiers, by the modifier's name, or else by the label.
MODIFIER_TAKES = results(
    {
        "Animation": "animation withAnimation",
        "AnyTransition": "transition",
        "Color": "foregroundColor accentColor",
        "Font": "font",
        "Edge": "edgesIgnoringSafeArea",
        "TextAlignment": "multilineTextAlignment",
        "Weight": "fontWeight",
    }
)
VIEWS_TAKE = results(
    {
        "Alignment": "alignment",
        "ButtonRole": "role",
        "CGFloat": "width height minWidth maxWidth minHeight maxHeight spacing cornerRadius lineWidth",
        "Edge": "edge edges",
        "RedactionReasons": "reason",
        "ToolbarItemPlacement": "placement",
        "UnitPoint": "anchor",
    }
)

STANDARD_NAMES = (
    FINAL
    | words(" ".join(map(str, (*MODIFIER_TAKES.values(), *VIEWS_TAKE.values()))))
    | words(f"{_VIEWS} {_CONTROLS} {_UI_VIEWS} {_CONTROLLERS}")
    | words("""
    Any AnyObject Binding Bundle Codable Decodable Encodable Environment Equatable Error Font Hashable Identifiable
    Locale Logger Never Notification Operation Optional Progress Section Sendable State Tab Tag Task Thread Timer
    Transaction View Void abs assert assertionFailure fatalError max min precondition preconditionFailure print
    stride type zip
""")
)

_SUPERTYPES = {
    f"RandomAccessCollection MutableCollection {_ORDERED}": "Array ArraySlice Data",
    f"StringProtocol Comparable Hashable Equatable {_ORDERED}": "String Substring",
    _COLLECTION: "Dictionary Set Range RandomAccessCollection BidirectionalCollection",
    "Sequence": "Collection",
    "BinaryInteger Numeric Comparable Hashable Equatable": "Int Int64 UInt UInt8",
    "BinaryFloatingPoint FloatingPoint Numeric Comparable Hashable Equatable": "Float CGFloat",
    "TimeInterval BinaryFloatingPoint FloatingPoint Numeric Comparable Hashable Equatable": "Double",
    "KeyedDecodingContainer KeyedEncodingContainer": KEYED,
    "Encodable Decodable": "Codable",
    "Equatable": "Hashable Comparable",
    "Error": "LocalizedError NSError",
    "View": _VIEWS,
    "UIControl UIView UIResponder NSObject": _CONTROLS,
    "UIView UIResponder NSObject": _UI_VIEWS,
    "UIViewController UIResponder NSObject": _CONTROLLERS,
    "NSObject": " ".join(ROOT_CLASSES),
    "NSControl NSView NSResponder NSObject": "NSButton NSTextField NSImageView NSTableView",
    "NSTableView NSControl NSView NSResponder NSObject": "NSOutlineView",
    "NSResponder NSObject": "NSView NSViewController NSWindow NSWindowController",
    "UIResponder NSObject": "UIView UIViewController UIApplication",
}
_FILTERS = "filter sorted drop prefix"

STANDARD = Library(
    methods=results(
        {
            Gives.SAME: f"{_FILTERS} reversed shuffled dropFirst dropLast suffix union subtracting intersection",
            Gives.ELEMENT: "first last min max randomElement removeFirst removeLast popLast popFirst",
            Gives.ITEM: "get removeValue",
            Gives.NUMBERED: "enumerated",
            Gives.MAPPED: "map compactMap",
        }
    ),
    functions=results({Gives.ELEMENTS: "Array", Gives.SAME: "min max abs", Gives.HOLDER: "init"}),
    visitors=words(
        f"{_FILTERS} first last min max sort forEach flatMap contains allSatisfy firstIndex lastIndex removeAll count"
        " withLock withLockUnchecked"
    ),
    adders=words("append insert contains firstIndex remove"),
    # Besides the first two, these are the associated types of libraries' protocols, which may be ours.
    any_types=words("""
        Any AnyObject Base Body Bound Context Element Entry Failure ID Input Item Iterator Key Output RawValue
        SubSequence Success Value Wrapped
    """),
    empty_bases=words("Sendable AnyObject"),
    transparent=words("Optional"),
    callables=words("KeyPath WritableKeyPath ReferenceWritableKeyPath PartialKeyPath"),
    pointers=words(f"{PROJECTED} Binding Bindable"),
    optionals=("Optional", PROJECTED, "Binding"),
    fluent=words("View"),
    call_method="callAsFunction",
    subscripts=("subscript",),
    is_typed=True,
    calls_construct=True,
    maps_yield_pairs=True,
    string="String",
    synonyms={"list": "Array", "array": "Array", "TimeInterval": "Double"},
    supertypes={name: above for above, names in _SUPERTYPES.items() for name in names.split()},
)
