"""Each ecosystem's library has a `Client` whose `send` gives a `Reply`, and the project has a `json` of its own."""

import json
import zipfile

import pytest

from code_context.errors import NotFound
from tests.binding.markers import listed
from tests.packages.installed import defined
from tests.support import split_files, write_files


@pytest.fixture(autouse=True)
def home(root, monkeypatch):
    folder = write_files(root.parent / "home", {})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("GOPATH", "GOMODCACHE", "CARGO_HOME", "GEM_HOME", "GEM_PATH", "GRADLE_USER_HOME", "COURSIER_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PUB_CACHE", raising=False)
    return folder


def check(engine, shop, *, symbol, definition, use, package, frame):
    """`use` is the one line that calls `symbol`, on what another function of the library returned."""
    assert defined(engine, shop, symbol) == [definition]
    assert listed(engine, shop, symbol) == {use: "resolved"}
    name = symbol.rpartition(".")[2]
    assert definition in defined(engine, shop, name, package=package)
    (found,) = engine.find_symbol(shop, symbol).symbols
    assert name in engine.get_chunk(found.chunk_id).text
    assert found.path in [it.path for it in engine.search_text(shop, name, package=package).hits]
    assert [it.path for it in engine.search_code(shop, f"it failed\n{frame}").hits if it.package] == [found.path]


GO_LIBRARY = """
    #- go.mod
    module example.com/Post/v2
    #- client.go
    package post

    import "example.com/Post/v2/wire"

    type Client struct{}

    func Dial() *Client { return nil }
    func (c *Client) Send() wire.Reply { return wire.Reply{} }
    #- wire/reply.go
    package wire

    type Reply struct{}
    #- wire/json.go
    package wire

    func (r Reply) JSON() string { return "" }
"""


@pytest.mark.parametrize("place", ["cache", "vendor", "replaced"])
def test_go_modules(engine, root, home, place):
    manifest = "module shop\n\nrequire example.com/Post/v2 v2.1.0\nrequire example.com/absent v1.0.0\n"
    if place == "vendor":
        write_files(root, {"vendor/modules.txt": "# example.com/Post/v2 v2.1.0\n"})
    if place == "replaced":
        manifest += "replace example.com/Post/v2 => ../post\n"
    folders = {
        "cache": home / "go/pkg/mod/example.com/!post/v2@v2.1.0",
        "vendor": root / "vendor/example.com/Post/v2",
        "replaced": root.parent / "post",
    }
    write_files(folders[place], GO_LIBRARY)
    source = """package main

import post "example.com/Post/v2"

type Client struct{}

func (c Client) Send() {}
func main() { post.Dial().Send().JSON() }
"""
    shop = engine.add(root, {"go.mod": manifest, "main.go": source})
    check(
        engine,
        shop,
        symbol="Reply.JSON",
        definition="example.com/Post/v2@v2.1.0 wire/json.go:3",
        use="main.go:8",
        package="Post",
        frame="wire.Reply.JSON()\n\t/ci/go/pkg/mod/example.com/!post/v2@v2.1.0/wire/json.go:3 +0x1d",
    )
    assert listed(engine, shop, "main.go:Send") == {}
    with pytest.raises(NotFound, match=r"declared in go\.mod but not installed"):
        engine.get_outline(shop, package="example.com/absent")


def test_swift_packages(engine, root):
    write_files(
        root / ".build/checkouts/swift-post",
        """
        #- Package.swift
        let package = Package(name: "post", targets: [.target(name: "Post", path: "Code"), .target(name: "Wire")])
        #- Code/Client.swift
        @_exported import Wire
        public final class Client {
            public func send<T>(_ body: T) -> Reply<T> {}
        }
        #- Sources/Wire/Reply.swift
        public struct Reply<Body> { public let body: Body }
        #- Sources/Wire/Reply+JSON.swift
        extension Reply {
            public func json() -> String { "" }
        }
        """,
    )
    pin = {"location": "https://example.com/swift-post.git", "state": {"revision": "0a1b", "version": "2.1.0"}}
    source = """import Post
struct Order { func json() {}; func pay() {} }
let text = Client().send(1).json()
let paid = Client().send(Order()).body.pay()
"""
    manifest = 'let package = Package(name: "shop", dependencies: [.package(url: "https://example.com/absent")])'
    files = {"Package.swift": manifest, "Package.resolved": json.dumps({"pins": [pin]}), "Shop/main.swift": source}
    shop = engine.add(root, files)
    check(
        engine,
        shop,
        symbol="Reply.json",
        definition="swift-post@2.1.0 Sources/Wire/Reply+JSON.swift:2",
        use="Shop/main.swift:3",
        package="Post",
        frame="0 0x01 Reply.json() + 4 in shop at /ci/.build/checkouts/swift-post/Sources/Wire/Reply+JSON.swift:2:5",
    )
    assert listed(engine, shop, "Order.json") == {}
    assert listed(engine, shop, "Order.pay") == {"Shop/main.swift:4": "resolved"}
    with pytest.raises(NotFound, match=r"declared in Package\.swift but not installed"):
        engine.get_outline(shop, package="absent")


def test_cargo_crates(engine, root, home):
    registry = home / ".cargo/registry/src/index.crates.io-1949cf8c6b5b557f"
    write_files(
        registry,
        """
        #- post-office-1.2.0/Cargo.toml
        [package]
        name = "post-office"
        #- post-office-1.2.0/src/lib.rs
        mod client;
        pub use crate::client::Client;
        #[macro_export]
        macro_rules! stamp { () => {} }
        #- post-office-1.2.0/src/client.rs
        pub struct Client;
        impl Client {
            pub fn open() -> Self { Client }
            pub fn send(&self) -> wire::Reply { todo!() }
        }
        #- wire-0.2.0/Cargo.toml
        [package]
        name = "wire"
        #- wire-0.2.0/src/lib.rs
        mod format;
        pub struct Reply;
        #- wire-0.2.0/src/format.rs
        impl super::Reply {
            pub fn json(&self) {}
        }
        #- wire-0.1.0/Cargo.toml
        [package]
        name = "wire"
        #- wire-0.1.0/src/lib.rs
        pub struct Reply;
        """,
    )
    locked = [("shop", "0.1.0", ["post-office"]), ("post-office", "1.2.0", ["wire 0.2.0"])]
    locked += [("wire", "0.1.0", []), ("wire", "0.2.0", [])]
    lock = "".join(
        f'[[package]]\nname = "{name}"\nversion = "{version}"\ndependencies = {json.dumps(required)}\n'
        + ("" if name == "shop" else 'source = "registry+https://github.com/rust-lang/crates.io-index"\n')
        for name, version, required in locked
    )
    files = {
        "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\npost = { package = "post-office", version = "1" }\n',
        "Cargo.lock": lock,
        "src/main.rs": "use post::Client;\nfn main() { Client::open().send().json(); }\n",
        "src/named.rs": "fn a() { post_office::stamp!(); }\n",
        "src/other.rs": "fn b() { elsewhere::stamp!(); }\n",
    }
    shop = engine.add(root, files)
    assert listed(engine, shop, "stamp") == {"src/named.rs:1": "resolved", "src/other.rs:1": "possible"}
    check(
        engine,
        shop,
        symbol="Reply.json",
        definition="wire@0.2.0 src/format.rs:2",
        use="src/main.rs:2",
        package="wire",
        frame="   3: wire::Reply::json\n      at /ci/.cargo/registry/src/index-1/wire-0.2.0/src/format.rs:2:9",
    )


def test_composer_packages(engine, root):
    autoload = {"psr-4": {"Acme\\Post\\": "src/"}, "files": ["helpers.php"]}
    installed = {"packages": [{"name": "acme/post", "version": "v3.0.1", "autoload": autoload}]}
    write_files(root, {"vendor/composer/installed.json": json.dumps(installed), "vendor/autoload.php": "<?php\n"})
    write_files(
        root / "vendor/acme/post",
        """
        #- helpers.php
        <?php
        function dial(): \\Acme\\Post\\Client {}
        #- src/Client.php
        <?php
        namespace Acme\\Post;
        class Client { public function send(): Wire\\Reply {} }
        #- src/Wire/Reply.php
        <?php
        namespace Acme\\Post\\Wire;
        class Reply { public function json() {} }
        """,
    )
    shop = engine.add(root, {"composer.json": "{}", "app.php": "<?php\nnamespace App;\ndial()->send()->json();\n"})
    check(
        engine,
        shop,
        symbol="Reply.json",
        definition="acme/post@v3.0.1 src/Wire/Reply.php:3",
        use="app.php:3",
        package="acme/post",
        frame="#0 /var/www/vendor/acme/post/src/Wire/Reply.php(3): json()",
    )
    assert defined(engine, shop, "Acme\\Post\\Client") == ["acme/post@v3.0.1 src/Client.php:3"]


@pytest.mark.parametrize("place", ["vendor/bundle/ruby/3.3.0", "../home/.rbenv/versions/3.3.1/lib/ruby/gems/3.3.0"])
def test_gems(engine, root, place):
    write_files(
        (root / place).resolve() / "gems/post_office-1.4.0",
        """
        #- lib/post_office.rb
        module PostOffice
        end
        #- lib/post_office/http_client.rb
        module PostOffice
          class HTTPClient
            def deliver = Reply.new
          end
        end
        #- lib/post_office/reply.rb
        module PostOffice
          class Reply
            def json; end
          end
        end
        """,
    )
    files = {
        "Gemfile": 'gem "post_office"\n',
        "Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n  specs:\n    post_office (1.4.0)\n\nDEPENDENCIES\n",
        "app.rb": "PostOffice::HTTPClient.new.deliver.json\n",
    }
    check(
        engine,
        engine.add(root, files),
        symbol="Reply.json",
        definition="post_office@1.4.0 lib/post_office/reply.rb:3",
        use="app.rb:1",
        package="post_office",
        frame="/usr/local/bundle/gems/post_office-1.4.0/lib/post_office/reply.rb:3:in `json'",
    )


PUB_LIBRARY = """
    #- pubspec.yaml
    name: post
    version: 1.4.0
    #- lib/post.dart
    export 'src/client.dart';
    export 'src/reply.dart' hide Draft;
    #- lib/src/client.dart
    import 'package:post/src/reply.dart';
    class Client {
      Reply send() => Reply();
      void listen<T>(T seed, {required void Function(Reply) onReply}) {}
    }
    extension Loud on Client {
      Reply shout() => send();
    }
    #- lib/src/reply.dart
    class Reply {
      String json() => '';
    }
"""


def pub_project(engine, root, folder, code):
    packages = [{"name": "post", "rootUri": folder.as_uri()}, {"name": "shop", "rootUri": "../"}]
    files = {
        "pubspec.yaml": "name: shop\ndependencies:\n  post: ^1.0.0\n",
        ".dart_tool/package_config.json": json.dumps({"configVersion": 2, "packages": packages}),
        "lib/app.dart": f"import 'package:post/post.dart';\nclass Cart {{ json() {{}} }}\n{code}\n",
    }
    return engine.add(root, files)


@pytest.mark.parametrize(
    "code",
    [
        "f() => Client().send().json();",
        "f(Client client) => client.shout().json();",
        "f() => Client().listen(1, onReply: (reply) => reply.json());",
    ],
)
def test_pub_packages(engine, root, home, code):
    shop = pub_project(engine, root, write_files(home / ".pub-cache/hosted/pub.dev/post-1.4.0", PUB_LIBRARY), code)
    check(
        engine,
        shop,
        symbol="Reply.json",
        definition="post@1.4.0 lib/src/reply.dart:2",
        use="lib/app.dart:3",
        package="post",
        frame="#0      Reply.json (package:post/src/reply.dart:2:10)",
    )
    assert listed(engine, shop, "Cart.json") == {}


def test_a_package_config_leads_only_to_a_package_of_that_name(engine, root, home):
    folder = write_files(home / "work/diary", PUB_LIBRARY.replace("name: post", "name: diary"))
    shop = pub_project(engine, root, folder, "f() => Client().send().json();")
    with pytest.raises(NotFound):
        engine.find_symbol(shop, "Reply", package="post")


def pom(artifact, inner=""):
    group, name, version = artifact.split(":")
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
      <groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>{inner}</project>"""


def requires(name, more=""):
    named = f"<groupId>com.acme</groupId><artifactId>{name}</artifactId>"
    return f"<dependencies><dependency>{named}{more}</dependency></dependencies>"


@pytest.mark.parametrize("build", ["pom.xml", "build.gradle", "gradle/libs.versions.toml"])
def test_source_jars(engine, root, home, build):
    managed = requires("post", "<version>${post.version}</version>")
    artifacts = {
        "parent:1": (
            f"<properties><post.version>2.0</post.version></properties><dependencyManagement>{managed}</dependencyManagement>",
            "",
        ),
        "post:2.0": (
            requires("wire", "<version>3.0</version>"),
            """
            #- com/acme/post/Client.java
            package com.acme.post;
            import com.acme.wire.*;
            public class Client { public Reply send() { return null; } }
            """,
        ),
        "wire:3.0": (
            "",
            "#- com/acme/wire/Reply.java\npackage com.acme.wire;\npublic class Reply { public void json() {} }",
        ),
    }
    for artifact, (inner, sources) in artifacts.items():
        name, version = artifact.split(":")
        cached = home / f".gradle/caches/modules-2/files-2.1/com.acme/{name}/{version}/5e2f"
        folder = home / f".m2/repository/com/acme/{name}/{version}" if build == "pom.xml" else cached
        write_files(folder, {f"{name}-{version}.pom": pom(f"com.acme:{artifact}", inner)})
        with zipfile.ZipFile(folder / f"{name}-{version}-sources.jar", "w") as jar:
            for path, text in split_files(sources).items():
                jar.writestr(path, text)
    parent = "<parent><groupId>com.acme</groupId><artifactId>parent</artifactId><version>1</version></parent>"
    builds = {
        "pom.xml": pom("shop:shop:1", parent + requires("post")),
        "build.gradle": "def postVersion = '2.0'\ndependencies { implementation \"com.acme:post:$postVersion\" }\n",
        "gradle/libs.versions.toml": '[versions]\np = "2.0"\n'
        '[libraries]\npost = { module = "com.acme:post", version.ref = "p" }\n',
    }
    source = "import com.acme.post.Client;\nclass Shop { void ship(Client client) { client.send().json(); } }\n"
    check(
        engine,
        engine.add(root, {"build.gradle": "", build: builds[build], "Shop.java": source}),
        symbol="Reply.json",
        definition="com.acme/wire@3.0 com/acme/wire/Reply.java:2",
        use="Shop.java:2",
        package="com.acme:wire",
        frame="\tat com.acme.wire.Reply.json(Reply.java:2)",
    )


SCALA_BUILDS = {
    "build.sbt": 'scalaVersion := "2.13.16"\nlibraryDependencies += "com.acme" %% "post" % Versions.post\n',
    "build.mill": 'def scalaVersion = "2.13.16"\ndef mvnDeps = Seq(mvn"com.acme::post:2.0")\n',
    "project.scala": "//> using scala 2.13\n//> using dep com.acme::post:2.0\n",
}
SCALA_LIBRARY = """
    #- com/acme/post/clients.scala
    package com.acme.post
    trait Client { def send: Option[Reply] }
    class Reply { def json: String = "" }
"""


@pytest.mark.parametrize("build", SCALA_BUILDS)
def test_source_jars_in_coursiers_cache(engine, root, home, build):
    for name in ("post_2.13", "post_3"):
        folder = home / f".cache/coursier/v1/https/jars.example/maven2/com/acme/{name}/2.0"
        write_files(folder, {f"{name}-2.0.pom": pom(f"com.acme:{name}:2.0", "")})
        with zipfile.ZipFile(folder / f"{name}-2.0-sources.jar", "w") as jar:
            for path, text in split_files(SCALA_LIBRARY).items():
                jar.writestr(path, text)
    files = {
        build: SCALA_BUILDS[build],
        "project/Versions.scala": 'object Versions { val post = "2.0" }\n',
        "Shop.scala": "import com.acme.post._\nclass Shop(client: Client) { client.send.map(_.json) }\n",
    }
    check(
        engine,
        engine.add(root, files),
        symbol="Reply.json",
        definition="com.acme/post_2.13@2.0 com/acme/post/clients.scala:3",
        use="Shop.scala:2",
        package="post",
        frame="\tat com.acme.post.Reply.json(clients.scala:3)",
    )
