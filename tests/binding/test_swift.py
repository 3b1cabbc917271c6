from code_context.languages.reading import parse_file
from code_context.workspace.failures import places_in

PACKAGE = """
        #- Package.swift
        let package = Package(name: "shop", targets: [
            .target(name: "Models"),  // .target(name: "Gone", path: "Sources/Shop")
            .target(name: "Billing", path: "Code/Bills"),
            .target(name: "Kit", dependencies: [.target(name: "Models")]),
            .executableTarget(name: "Shop", dependencies: ["Models", "Billing", "Kit"]),
            .testTarget(name: "ShopTests", dependencies: ["Shop"]),
        ])
"""


def test_modules_follow_the_manifest_and_imports(check):
    check(f"""{PACKAGE}
        #- Sources/Models/Item.swift
        public struct $0Item {{ public init() {{}} }}
        public struct $3List {{ public init(id: Int) {{}} }}
        func $2hidden() {{}}

        #- Code/Bills/Item.swift
        public struct $1Item {{}}
        let own = «1|Item»()

        #- Sources/Kit/Exports.swift
        @_exported import Models

        #- Sources/Shop/One.swift
        import Models
        import SwiftUI
        let a = «Item»(), b = «3|List»(id: 1), c = List {{ Text("a") }}, d: SwiftUI.List<Never, Text>?
        let e = ‹2|hidden›()

        #- Sources/Shop/Both.swift
        import Billing
        import struct Models.«Item»
        let f: Billing.«1|Item»?, g: «Item»?

        #- Sources/Shop/Through.swift
        import Kit
        let h: [«Item»] = []

        #- Tests/ShopTests/ItemTests.swift
        @testable import Models
        func testIt() {{ «2|hidden»() }}
    """)


def test_an_xcode_tree_is_one_module_with_private_files(check):
    check("""
        #- App/Models/Cart.swift
        class Cart { private(set) var $0count = 0 }
        private func $1helper() {}
        private extension Cart { var $2tag: Int { «1|helper»(); return «count» } }
        let a = Cart().«2|tag»

        #- App/Views/Row.swift
        fileprivate func helper() {}
        private extension Cart { var tag: Int { helper(); return self.«count» } }
        let b = Cart().tag

        #- AppTests/CartTests.swift
        @testable import App
        let c = App.Cart().«count»
    """)


def test_labels_defaults_closures_and_types_decide_overloads(check):
    check("""
        #- Use.swift
        struct Item {}
        protocol Named {}
        extension String: Named {}
        class Cart {
            func $0add(_ item: Item, count: Int = 1, note: String = "") {}
            func $1add(named: String...) {}
            func $2add(_ name: Named) {}
            func $3load(cached: Bool = true, then: (Item) -> Void) {}
            func $4load(then: (Item, Int) -> Void) {}
            var $5size = 0
            func $6size(of: Item) -> Int { «5|size» + «6|size»(of: of) }
        }
        func use(cart: Cart, any: Any) {
            cart.«add»(Item()); cart.«add»(Item(), note: "a"); cart.«1|add»(named: "a", "b"); cart.«2|add»("a")
            cart.«3|load» { item in }
            cart.«4|load» { item, count in }
            let named = cart.«1|add»(named:)
            cart.‹0,1,2|add›(renamed: 1)
            unknown(cart).‹1|add›(named: "a")
            unknown(cart).add(other: "a")
        }
    """)


def test_receivers_are_inferred_through_optionals_collections_and_closures(check):
    check("""
        #- Use.swift
        class Order { var next: Order?; func $0pay() -> Int { 1 } }
        class Bill { func pay() -> Int { 1 } }
        struct Box<T> { let held: T; func with(_ body: (T) -> Void) {} }
        extension Array { var second: Element? { self[1] } }
        func make<T>(_ type: T.Type) -> T {}
        func pair() -> (bill: Bill, order: Order) {}
        func use(first: Order?, all: [Order], byId: [Int: Order], box: Box<Order>, result: Result<Order, Error>) async {
            if let first, let next = first.next { first.«pay»(); next.«pay»() } else { first?.«pay»() }
            guard let order = try? await make(Order.self) else { return }
            let sum = 1 + order.«pay»() * Bill().pay() + first!.next!.«pay»()
            for each in all where each.«pay»() > 0 {}
            for (_, each) in byId { each.«pay»() }
            all.filter { $0.«pay»() > 0 }.sorted { $0.«pay»() < $1.«pay»() }.first?.«pay»()
            all.compactMap(\\.next).reduce(0) { $0 + $1.«pay»() }
            all.enumerated().forEach { at, each in each.«pay»() }
            all.second?.«pay»(); byId[1]?.«pay»(); byId.values.last?.«pay»(); [order].map { $0.«pay»() }
            box.held.«pay»(); box.with { [order] in $0.«pay»(); order.«pay»() }
            pair().order.«pay»(); pair().bill.pay(); pair().1.«pay»()
            if case .success(let paid) = result { paid.«pay»() }
            (unknown() as? Order)?.«pay»(); (first ?? order).«pay»(); "\\(order.«pay»())"
            do { let order = Bill(); order.pay() }
            try unknown(order).decode(Order.self).«pay»(); unknown(order).decode(order).‹pay›()
        }
    """)


def test_protocols_witnesses_and_overrides(check):
    check("""
        #- Shapes.swift
        protocol Drawn { func $0«1|draw»(in area: Int); var $2name: String { get } }
        extension Drawn { func $1«draw»(in area: Int) {}; func $3redraw() { «0,1|‹4|draw›»(in: 0) } }
        class Base { func $5reset() {} }
        class Ring: Base { override func $6reset() { super.«5|reset»() }; let $7name = "" }
        extension Ring: Drawn {}
        extension Ring { func $4draw(in area: Int) {}; func draw(twice: Bool) {} }

        #- Use.swift
        func use<T>(any: any Drawn, ring: Ring, base: Base, generic: T) where T: Drawn {
            any.«0,1|‹4|draw›»(in: 1); generic.«3|redraw»(); ring.«3|redraw»()
            ring.«4|‹0,1|draw›»(in: 1); ring.draw(twice: true)
            base.«5|‹6|reset›»(); ring.«6|‹5|reset›»()
            any.«2|‹7|name›»
        }
    """)


def test_extensions_of_libraries_types(check):
    check("""
        #- Extensions.swift
        extension String { var $0trimmed: String { self }; func $1padded(to: Int) -> String { «trimmed» } }
        extension URL { var trimmed: URL { self } }
        extension View { func $2card() -> some View { self }; func $3padding(wide: Bool) -> some View { «2|card»() } }
        extension Font { static let $4large = Font.body }
        extension Color { $5init(hex: Int) { self.init(white: 0) } }
        extension UserDefaults { var $6token: String? { nil } }
        extension UIViewController { static var $7storyboard: String { "" } }
        enum Size { case $8large }
        #if os(macOS)
        typealias Picture = NSImage
        #else
        typealias Picture = UIImage
        #endif
        extension Picture { func $9scaled() {} }
        func draw(one: Picture, other: UIImage, text: String) { one.«9|scaled»(); other.«9|scaled»(); text.scaled() }

        #- Use.swift
        class Screen: UIViewController { let a = Screen.«7|storyboard», b = UserDefaults.standard.«6|token» }
        struct Row: View {
            var body: some View {
                Text("a".«trimmed».«1|padded»(to: 2)).padding(4).«3|padding»(wide: true).font(.«4|large»)
                #if os(iOS)
                    .«2|card»()
                #endif
                Row().«2|card»().background(«5|Color»(hex: 1)).background(Color(white: 1))
            }
            func other(url: URL) { url.trimmed; url.path.‹trimmed›; unknown(.‹4,8|large›) }
        }
    """)


def test_await_and_constraints_choose_between_twins(check):
    check("""
        #- Use.swift
        struct Post {}
        struct Tag {}
        extension Array where Element == Post { func $0ids() {} }
        extension Array where Element == Tag { func ids() {} }
        func $1load(_ work: () -> Void) async {}
        func $2load(_ work: () -> Void) {}
        func use(posts: [Post], tags: [Tag]) async {
            await «1|load» { «2|load» { posts.«ids»(); tags.ids() } }
        }
    """)


def test_cases_and_leading_dots(check):
    check("""
        #- Use.swift
        struct Item { func $2ship() {}; static let $3empty = Item() }
        enum State: CaseIterable { case $0idle, $1busy(Item, since: Int = 0); var idle: Bool { self == .«idle» } }
        enum Other { case idle, busy(Int) }
        func set(_ count: Int = 0, state: State, other: Other) {}
        func use(state: State?, flag: Bool) -> [State] {
            var now: State = .«idle»
            now = flag ? .«idle» : .«1|busy»(.«3|empty»)
            set(state: .«idle», other: .idle)
            if flag && now != .«idle» || now.idle {}
            switch state {
            case .«idle»?: break
            case let .some(.«1|busy»(item, since: _)): item.«2|ship»()
            case State.«1|busy»(let item, _)?: item.«2|ship»()
            }
            State.allCases.contains(.«idle»)
            XCTAssertEqual(now, .«idle»)
            return [.«idle», state ?? .«idle»]
        }
    """)


def test_initializers_and_the_labels_of_memberwise_ones(check):
    check("""
        #- Use.swift
        struct Point: Codable {
            var $0x: Int, y = 0
            func encode(to encoder: Encoder) { encoder.container(keyedBy: CodingKeys.self).encode(1, forKey: .«x») }
        }
        extension Point { $1init(x: Int, scale: Int) { self.init(«x»: x * scale) } }
        class Base { let $2x: Int; $3init(x: Int) { self.«2|x» = x }; static func make() -> Self { «3|Self»(x: 1) } }
        class Heir: Base { init() { super.«3|init»(x: 1) } }
        let a = Point(«x»: 1, y: 2), b = «1|Point»(x: 1, scale: 2), c = «3|Base»(x: 1), d = CGPoint(x: 1, y: 2)
        let e: Point = .init(«x»: 1), f: Base = .«3|init»(x: 1), g = unknown(.‹3|init›(‹x›: 1))
    """)


def test_property_wrappers_and_key_paths(check):
    check("""
        #- Use.swift
        @propertyWrapper struct $0Clamped { var wrappedValue: Int }
        class Model { @«Clamped» var $1level = 0; var items: [Item] = [] }
        struct Item { var $2title = ""; var `$3default` = false }
        extension EnvironmentValues { var $4model: Model { Model() } }
        struct Screen: View {
            @State private var $5chosen: Item?
            @Environment(Model.self) var first
            @Environment(\\.«4|model») var second
            init() { _«5|chosen» = State(initialValue: nil) }
            var body: some View {
                Slider(value: $first.«1|level»).sheet(item: $«5|chosen») { item in Text(item.«2|title») }
                ForEach(second.items, id: \\.«2|title») { item in Toggle(item.«2|title», isOn: item.`«3|default»`) }
                ForEach($second.items) { $item in TextField("", text: $item.«2|title») }
                Text(first[keyPath: \\Model.«1|level»])
            }
        }
    """)


def test_syntax_that_the_grammar_lacks_loses_nothing(root, check):
    check("""
        #- Use.swift
        actor Store {
            var $0isEmpty = true
            let _$registrar = 1
            #if DEBUG
            @available(*, deprecated)
            #else
            @inlinable
            #endif
            func $1send(_ done: () -> sending Store) {}
        }
        func use(store: Store) async {
            #warning("soon")
            nonisolated(unsafe) let done: (_: Store) -> Void = { $0.«isEmpty» }
            switch store {
            default:
                let a = 1
                @MainActor func later() { store.«isEmpty» }
            }
            if await store.«isEmpty» {
                finish(.success(()), \\.[0])
                store.«1|send» { store }
            }
        }
    """)
    assert parse_file("Use.swift", (root / "Use.swift").read_text()).error_lines is None


def test_an_overview_has_the_starts_and_an_impact_has_the_tests(engine, root):
    project = engine.add(root, f"""{PACKAGE}
        #- Sources/Shop/App.swift
        import Models; import Kit; import Vapor
        @main struct ShopApp: App {{ let due = total() }}
        #- Sources/Models/Total.swift
        public func total() -> Int {{ 1 }}
        private func forgotten() {{}}
        #- Tests/ShopTests/Totals.swift
        @testable import Models
        class Totals: XCTestCase {{ func testAdds() {{ XCTAssertEqual(total(), 1) }} }}
        @Test func addsUp() {{ #expect(total() == 1) }}
    """)  # fmt: skip
    overview = engine.get_overview(project).render()
    assert "Sources/Shop/App.swift:2" in overview and "SwiftPM" in overview
    assert "libraries: Vapor\n" in engine.get_dependencies(project, "Sources").render()
    impact = engine.analyze_impact(project, "total").render().partition("tests")[2]
    assert "testAdds" in impact and "addsUp" in impact
    with engine.call.open(project) as snapshot:
        report = ["Test Case 'Totals.testAdds' failed (0.1 seconds)", "✘ Test addsUp() failed after 0.1 seconds."]
        assert [it.symbol.name for it in places_in(snapshot, report)] == ["testAdds", "addsUp"]
    assert [it.qualified_name for it in engine.find_dead_code(project).candidates] == ["forgotten"]
