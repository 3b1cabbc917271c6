"""How Cargo's manifests and `mod` items join Rust's files."""

import pytest

from code_context.languages.manifests import manifest_problem


def test_renamed_inherited_patched_and_published_dependencies(check):
    check("""
        #- Cargo.toml
        [workspace]
        members = ["crates/*"]
        [workspace.dependencies]
        kv = { path = "crates/vault", package = "acme-vault" }
        [patch.crates-io]
        acme-vault = { path = "crates/vault" }

        #- crates/vault/Cargo.toml
        [package] # the core
        name = 'acme-vault'
        [lib]
        name = "safe"
        path = "code/entry.rs"

        #- crates/vault/code/entry.rs
        mod lock;
        pub fn $0unlock() {}

        #- crates/vault/code/lock.rs
        fn a() { crate::«unlock»(); super::«unlock»(); }

        #- crates/vault/tests/it.rs
        fn a() { safe::«unlock»(); }

        #- crates/one/Cargo.toml
        package.name = "one"
        dependencies = { kv.workspace = true, other = "1" }

        #- crates/one/src/main.rs
        extern crate kv as store;
        fn main() { kv::«unlock»(); ::kv::«unlock»(); store::«unlock»(); other::unlock(); generated::‹unlock›(); }

        #- crates/two/Cargo.toml
        [package]
        name = "two"
        [target.'cfg(unix)'.dev-dependencies.my-keys]
        package = "acme-vault"
        path = "../vault"
        [build-dependencies]
        acme-vault = "1"

        #- crates/two/src/main.rs
        fn main() { my_keys::«unlock»(); safe::«unlock»(); }
    """)


def test_a_function_that_is_named_as_its_crate(check):
    check("""
        #- tax/Cargo.toml
        package.name = "tax"

        #- tax/src/lib.rs
        pub fn $0tax() {}
        pub fn $1rate() {}

        #- app/Cargo.toml
        package.name = "app"
        dependencies.tax.path = "../tax"

        #- app/src/main.rs
        use tax::«tax»;
        fn main() { «tax»(); tax::«1|rate»(); }
    """)


def test_an_unreadable_manifest_makes_no_library(check):
    check("""
        #- Cargo.toml
        [workspace

        #- vault/Cargo.toml
        [package]
        name = "acme-vault

        #- vault/src/lib.rs
        pub struct Door;
        impl Door { pub fn $1open() {} }
        pub fn $0unlock() {}

        #- cli/Cargo.toml
        package.name = "cli"
        dependencies = { kv.workspace = true, acme-vault.path = "../vault", regex = "1" }

        #- cli/src/main.rs
        use kv::*;
        fn main() { kv::‹unlock›(); acme_vault::«unlock»(); regex::unlock(); std::unlock(); Door::‹1|open›(); }
    """)


@pytest.mark.parametrize("text", ["[package", "[package]\nname = 3", "dependencies = 1"])
def test_a_broken_manifest_is_reported(text):
    assert "cannot be read" in manifest_problem("Cargo.toml", text)


def test_modules_that_attributes_and_manifests_place(check):
    check("""
        #- Cargo.toml
        package.name = "z"
        bin = [{ name = "tool", path = "tools/tool.rs" }]

        #- src/lib.rs
        #[template(path = "page.html")]
        struct Page;
        mod plain;
        /// Elsewhere.
        #[path = "../shared/far.rs"]
        mod near;
        #[cfg_attr(windows, path = "sys/win.rs")]
        mod os;
        #[path = "sys"]
        mod inline { #[path = "deep.rs"] pub mod leaf; pub fn $5beside() {} }
        fn $0private() { plain::«1|one»(); near::child::«2|two»(); os::«3,4|open»(); }

        #- src/plain.rs
        pub fn $1one() {}

        #- shared/far.rs
        pub mod child;
        fn a() { super::«private»(); }

        #- shared/child.rs
        pub fn $2two() { crate::«private»(); super::super::«private»(); }

        #- shared/far/child.rs
        pub fn two() {}

        #- src/os.rs
        pub fn $3open() {}

        #- src/sys/win.rs
        pub fn $4open() {}

        #- src/sys/deep.rs
        fn a() { super::«5|beside»(); }

        #- tools/tool.rs
        mod part;
        fn $6private() {}

        #- tools/part.rs
        fn a() { crate::«6|private»(); }
    """)
