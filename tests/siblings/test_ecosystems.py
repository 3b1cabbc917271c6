"""In each ecosystem, a consumer's uses are resolved, and are possible if it asks for another version."""

import pytest

from code_context.languages.dealings import read_dealings
from code_context.languages.versions import admits
from tests.siblings.pairs import add, places
from tests.support import commit, git

JAVA_LIBRARY = """
    #- src/main/java/com/acme/tax/Table.java
    package com.acme.tax;
    public class Table { public int rate(String region) { return 1; } }
"""
JAVA_SHOP = """
    #- src/main/java/com/acme/shop/Cart.java
    package com.acme.shop;
    import com.acme.tax.Table;
    class Cart {
        int rate(String size) { return 2; }
        int total(Table table) { return table.«rate»("EU"); }
        int postage() { return rate("small"); }
    }
"""
# The symbol, a library at version 2.1.0, and a consumer that asks for VERSION of it.
PAIRS = {
    "swift": (
        "Table.rate",
        """
    #- Package.swift
    let package = Package(name: "tax", targets: [.target(name: "Tax")])
    #- Sources/Tax/Table.swift
    public struct Table { public func rate(_ region: String) -> Int { 1 } }
    public func load() -> Table { Table() }
    """,
        """
    #- Package.swift
    let package = Package(name: "shop", dependencies: [.package(url: "https://example.com/tax.git", from: "VERSION")])
    #- Sources/Shop/Cart.swift
    import Tax
    struct Parcel { func rate(_ size: String) -> Int { 2 } }
    let a = load().«rate»("EU")
    func total(table: Tax.Table) -> Int { table.«rate»("EU") }
    let b = Parcel().rate("small")
    """,
    ),
    "python": (
        "Table.rate",
        """
    #- setup.cfg
    [metadata]
    name = tax_kit
    version = 2.1.0
    #- src/taxes/__init__.py
    from .table import Table as Rates, load
    #- src/taxes/table.py
    class Table:
        def rate(self, region): ...
    def load() -> Table: ...
    """,
        """
    #- requirements/base.txt
    Tax-Kit[fast]==VERSION ; python_version > "3"  # Pinned.
    #- cart.py
    import taxes.table
    from taxes import Rates, load
    class Parcel:
        def rate(self, size): ...
    Rates().«rate»("EU")
    load().«rate»("EU")
    taxes.table.Table().«rate»("EU")
    Parcel().rate("small")
    """,
    ),
    "pub": (
        "Table.rate",
        """
    #- pubspec.yaml
    name: tax
    version: 2.1.0
    #- lib/tax.dart
    export 'src/table.dart' show Table;
    #- lib/src/table.dart
    class Table { int rate(String region) => 1; }
    """,
        """
    #- pubspec.yaml
    name: shop
    dependencies:
      tax: ^VERSION
    #- lib/cart.dart
    import 'package:tax/tax.dart';
    class Parcel { int rate(String size) => 2; }
    int total(Table table) => table.«rate»('EU');
    int postage() => Parcel().rate('small');
    """,
    ),
    "npm": (
        "rate",
        """
    #- package.json
    {"name": "@acme/tax", "version": "2.1.0", "exports": {".": "./dist/index.js", "./rate": "./dist/rate.js"}}
    #- src/index.ts
    export { default as taxRate } from "./rate";
    #- src/rate.ts
    export default function rate(region: string) { return 1; }
    """,
        """
    #- web/package.json
    {"dependencies": {"@acme/tax": "^VERSION", "parcels": "1"}}
    #- web/cart.ts
    import { «taxRate» } from "@acme/tax";
    import «direct» from "@acme/tax/rate";
    import { rate } from "parcels";
    «taxRate»("EU");
    «direct»("EU");
    rate("small");
    """,
    ),
    "go": (
        "Table.Rate",
        """
    #- go.mod
    module example.com/tax/v2
    #- tables/table.go
    package tables
    type Table struct{}
    func Load() *Table { return nil }
    #- tables/rate.go
    package tables
    func (t *Table) Rate(region string) int { return 1 }
    """,
        """
    #- go.mod
    module example.com/shop
    require example.com/tax/vMAJOR vVERSION
    #- tables/parcel.go
    package tables
    type Table struct{}
    func (t Table) Rate(size string) int { return Table{}.Rate(size) }
    #- main.go
    package main
    import "example.com/tax/vMAJOR/tables"
    type cart struct{ *tables.Table }
    func total(c cart) int {
        c.«Rate»("EU")
        return tables.Load().«Rate»("EU")
    }
    """,
    ),
    "cargo": (
        "Table.rate",
        """
    #- Cargo.toml
    [workspace.package]
    version = "2.1.0"
    #- kit/Cargo.toml
    [package]
    name = "tax-kit"
    version.workspace = true
    #- kit/src/lib.rs
    mod table;
    pub use crate::table::Table;
    #- kit/src/table.rs
    pub struct Table;
    impl Table {
        pub fn new() -> Self { Table }
        pub fn rate(&self) -> u8 { 1 }
    }
    """,
        """
    #- Cargo.toml
    [package]
    name = "shop"
    [dependencies]
    taxes = { package = "tax-kit", version = "VERSION" }
    #- src/main.rs
    struct Table;
    impl Table { fn rate(&self) -> u8 { 2 } }
    fn total(own: Table) -> u8 {
        own.rate();
        taxes::Table::new().«rate»()
    }
    """,
    ),
    "maven and gradle": (
        "Table.rate",
        """
    #- pom.xml
    <project xmlns="http://maven.apache.org/POM/4.0.0">
      <parent><groupId>com.acme</groupId><version>${revision}</version></parent>
      <artifactId>tax</artifactId><properties><revision>2.1.0</revision></properties>
    </project>"""
        + JAVA_LIBRARY,
        """
    #- gradle.properties
    taxVersion=VERSION
    #- build.gradle.kts
    dependencies { implementation("com.acme:tax:$taxVersion") }"""
        + JAVA_SHOP,
    ),
    "gradle and maven": (
        "Table.rate",
        """
    #- settings.gradle
    rootProject.name = 'tax'
    #- build.gradle
    group 'com.acme'
    version = '2.1.0'"""
        + JAVA_LIBRARY,
        """
    #- pom.xml
    <project><groupId>com.acme</groupId><artifactId>shop</artifactId><dependencies>
      <dependency><groupId>${project.groupId}</groupId><artifactId>tax</artifactId><version>VERSION</version></dependency>
    </dependencies></project>"""
        + JAVA_SHOP,
    ),
    "composer": (
        "Table.rate",
        r"""
    #- composer.json
    {"name": "acme/tax", "version": "2.1.0", "require": []}
    #- src/Table.php
    <?php
    namespace Acme\Tax;
    class Table { public function rate($region) {} }
    """,
        r"""
    #- composer.json
    {"require": {"acme/tax": "~VERSION"}}
    #- src/Cart.php
    <?php
    namespace Shop;
    use Acme\Tax\Table;
    class Cart {
        public function total(Table $table) { return $table->«rate»("EU"); }
        public function rate($size) { return $this->rate($size); }
    }
    """,
    ),
    "gems": (
        "Table.rate",
        """
    #- tax.gemspec
    Gem::Specification.new do |spec|
      spec.name = "tax-kit"
      spec.version = Tax::VERSION
    end
    #- lib/tax/version.rb
    module Tax
      VERSION = "2.1.0"
    end
    #- lib/tax/table.rb
    module Tax
      class Table
        def rate(region); end
      end
    end
    """,
        """
    #- Gemfile
    gem "tax-kit", "~> VERSION", require: false
    #- app/cart.rb
    class Cart
      def total
        Tax::Table.new.«rate»("EU")
      end
    end
    """,
    ),
    "nuget": (
        "Table.Rate",
        """
    #- src/Acme.Tax/Acme.Tax.csproj
    <Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><Version>2.1.0</Version></PropertyGroup></Project>
    #- src/Acme.Tax/Table.cs
    namespace Acme.Tax;
    public class Table { public int Rate(string region) => 1; }
    """,
        """
    #- Directory.Packages.props
    <Project><ItemGroup><PackageVersion Include="acme.tax" Version="VERSION" /></ItemGroup></Project>
    #- Shop.csproj
    <Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="acme.tax" /></ItemGroup></Project>
    #- Cart.cs
    using Acme.Tax;
    class Cart {
        int Total(Table table) => table.«Rate»("EU");
        int Rate(string size) => Rate(size);
    }
    """,
    ),
}


@pytest.mark.parametrize("ecosystem", PAIRS)
def test_imports_bind_across_projects(engine, tmp_path, ecosystem):
    symbol, library, consumer = PAIRS[ecosystem]
    provider, _ = add(engine, tmp_path / "tax", library)
    if ecosystem == "swift":  # Only a tag gives its packages a version.
        git(commit(tmp_path / "tax"), "tag", "2.1.0")
    _, sure = add(engine, tmp_path / "shop", consumer.replace("VERSION", "2.1.0").replace("MAJOR", "2"))
    _, doubtful = add(engine, tmp_path / "old", consumer.replace("VERSION", "3.0.0").replace("MAJOR", "3"))
    unrelated = "\n    #- ".join(
        it for it in consumer.split("\n    #- ") if "VERSION" not in it and 'acme.tax"' not in it and "$tax" not in it
    )
    add(engine, tmp_path / "unrelated", unrelated)

    reply = engine.find_references(provider, symbol, across_projects=True)
    assert places(reply.references, "resolved", besides=provider) == sure
    assert places(reply.references, "possible", besides=provider) == doubtful
    assert reply.unsearched == []


@pytest.mark.parametrize(
    ("version", "admitting", "refusing"),
    [
        (
            "2.1.3",
            ["", "*", "latest", "2.1.3", "v2.1.3", "^2", "~2.1", "2.x", "2.1.+", "1 - 3"],
            ["2.1", "^1.9", "~2.0"],
        ),
        ("2.1.3", [">=2,<3", ">= 2 < 3", "~=2.0", "~> 2.1.0", "==2.*", "^1 || ^2"], ["!=2.1.*", "~=2.0.1", "<2.1.3"]),
        ("2.0", ["[2.0]", "[1,2]", "[1,)", "(,1],[2,)", "2.0.0", "dev-main", "${tax}"], ["[1,2)", "(2,3)", "[1.0]"]),
        ("0.3.1.dev0", ["^0.3", "==0.3.1"], ["^0.2", "^0.0.3"]),
        ("", ["==1"], []),
    ],
)
def test_ranges_of_versions(version, admitting, refusing):
    assert [it for it in (*admitting, *refusing) if admits(it, version)] == admitting


@pytest.mark.parametrize(
    ("family", "path", "text", "expected"),
    [
        ("python", "requirements.txt", "-e ../tax[dev]", {"path": "../tax"}),
        ("python", "requirements.txt", "tax==1.2 \\\n  --hash=sha256:00", {"versions": "==1.2"}),
        ("python", "requirements.txt", "git+https://example.com/a/b.git@v1.2#egg=tax", {"versions": "v1.2"}),
        ("python", "requirements.txt", "tax @ git+ssh://git@example.com/a/b@0123abc", {"commit": "0123abc"}),
        ("python", "setup.py", "setup(name='shop', install_requires=['tax[a]>=1'])", {"versions": ">=1"}),
        ("python", "pyproject.toml", "[tool.poetry.dependencies]\ntax = '^1.2'", {"versions": "^1.2"}),
        ("python", "pyproject.toml", "[tool.uv.sources]\ntax = { path = '../tax' }", {"path": "../tax"}),
        ("python", "Pipfile", "[packages]\ntax = { version = '==1.2' }", {"versions": "==1.2"}),
        ("javascript", "package.json", '{"dependencies": {"t": "npm:tax@1"}}', {"versions": "1.x", "alias": "t"}),
        ("javascript", "package.json", '{"devDependencies": {"t": "file:../tax"}}', {"path": "../tax"}),
        ("go", "go.mod", "require tax v0.0.0-20240101000000-0123456789ab", {"commit": "0123456789ab"}),
        ("go", "go.work", "use ../tax", {"path": "../tax"}),
        (
            "jvm",
            "gradle/libs.versions.toml",
            "[versions]\nv='1'\n[libraries]\nt={module='a:tax',version.ref='v'}",
            {"versions": "1"},
        ),
        ("ruby", "Gemfile", "gem 'tax', path: '../tax'", {"path": "../tax"}),
        (
            "csharp",
            "a.csproj",
            r'<P><ItemGroup><ProjectReference Include="..\tax\T.csproj"/></ItemGroup></P>',
            {"path": "../tax"},
        ),
    ],
)
def test_ways_to_require_a_package(root, family, path, text, expected):
    required = read_dealings(root, family, {path: text}).required
    (found,) = required[str(root.parent / "tax") if "path" in expected else "a:tax" if family == "jvm" else "tax"]
    assert {name: getattr(found, name) for name in expected} == expected
