def test_field_case_6_a_path_means_the_other_function(check, engine):
    project = check("""
        #- src/main.rs
        mod tools;
        fn $1dispatch() { tools::«dispatch»() }

        #- src/tools.rs
        pub fn $0dispatch() {}
    """)
    assert [it.path for it in engine.find_references(project, "dispatch").definitions] == [
        "src/main.rs",
        "src/tools.rs",
    ]
    assert engine.find_references(project, "tools::dispatch").resolved == 1


def test_modules_reexports_and_workspace_crates(check):
    check("""
        #- core/Cargo.toml
        [package]
        name = "shop-core"

        #- core/src/lib.rs
        mod tax;
        pub use tax::rates::«standard» as usual;
        pub use tax::*;

        #- core/src/tax/mod.rs
        pub mod rates;
        fn a() { self::rates::«standard»(); }

        #- core/src/tax/rates.rs
        pub fn $0standard() {}
        fn shadowed(standard: fn()) { standard() }
        mod tests {
            use super::*;
            fn b() { assert_eq!(«standard»(), ()); }
            fn c() { crate::«usual»(); }
        }

        #- app/src/main.rs
        use shop_core::{rates, «usual»};
        fn main() {
            «usual»();
            rates::«standard»();
            other::standard();
        }
    """)


def test_impls_traits_and_smart_pointers(check):
    check("""
        #- src/lib.rs
        use std::sync::{Arc, Mutex};
        pub trait Send2 { fn $0send(&self); }
        #[derive(Clone)]
        pub struct Mail<'a> { $3send: &'a str }
        impl<'a> Mail<'a> {
            pub fn $2new() -> Self { Self { «3|send»: "" } }
            fn open() -> Result<Option<Self>, ()> { Ok(Some(Self::«2|new»())) }
        }
        impl Send2 for Mail<'_> { fn $1send(&self) {} }
        enum Job<'a> { Post(Mail<'a>), Idle }

        fn generic<T: Send2>(it: T) { it.‹1|«send»›() }
        fn run(shared: Arc<Mutex<Vec<Mail>>>, job: Job, tx: std::sync::mpsc::Sender<u8>) -> Result<(), ()> {
            for mail in shared.lock().unwrap().iter() {
                mail.clone().‹«1|send»›();
                let _ = mail.«3|send»;
            }
            if let Some(mail) = Mail::open()? { mail.‹«1|send»›(); }
            match job { Job::Post(mail) => mail.‹«1|send»›(), Job::Idle => {} }
            tx.send(1);
            Vec::<u8>::new();
            Ok(())
        }
    """)


def test_extension_traits_macros_and_variants(check):
    check("""
        #- src/lib.rs
        pub trait Read {}
        pub trait ReadExt: Read { fn $0read_all(&self) {} }
        impl<R: Read> ReadExt for R {}
        struct File;
        impl Read for File {}
        enum Mode { $2Fast, Slow }

        macro_rules! $1twice { ($e:expr) => { $e; $crate::«3|helper»() } }
        cfg_unix! {
            pub fn $3helper() {}
        }
        fn run(file: File, mode: Mode) {
            «1|twice»!(file.«read_all»());
            use Mode::*;
            match mode { «2|Fast» => {}, Slow => {} }
        }
    """)


def test_what_cannot_be_read_or_found_is_still_possible(check):
    check("""
        #- src/lib.rs
        pub enum Setting { $0Hidden }
        pub fn $1parse() {}
        settings! { ‹Hidden› => 1 ; }

        #- tests/parts/one.rs
        use crate::generated::‹1|parse›;
        fn run() { ‹1|parse›() }
    """)


def test_an_item_that_a_macro_of_the_same_file_declares(check):
    check("""
        #- src/lib.rs
        macro_rules! id_type {
            ($inner:ty, $name:ident) => { pub struct $name($inner); };
        }
        id_type!(u32, $0UserId);
        fn find(id: «UserId») {}
    """)
