"""Each ecosystem's library has a `Client` whose `send` gives a `Reply`, and the project has a `json` of its own."""

import json

import pytest

from code_context.errors import NotFound
from tests.binding.markers import listed
from tests.packages.installed import check, defined
from tests.support import write_files

pytestmark = pytest.mark.usefixtures("home")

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
