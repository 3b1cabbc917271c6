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


def test_attributes_and_format_strings_name_code(check):
    check("""
        #- src/lib.rs
        pub trait $5Shape {}
        const $4LIMIT: u16 = 1;
        fn $0port() -> u16 { println!("{«4|LIMIT»:>4} {{LIMIT}}"); log!("{‹4|LIMIT›}"); 80 }
        mod stamp { pub fn $1serialize() {} }
        #[derive(Debug, ‹5|Shape›)]
        pub struct Conf {
            #[serde(default = "«port»", rename = "port")]
            #[cfg_attr(feature = "port", serde(skip_serializing_if = "crate::Conf::«2|is_off»"))]
            #[arg(long = "port", port, default_value_t = «4|LIMIT», value_parser = «port»)]
            #[validate(custom(function = "‹port›"))]
            #[serde(with = «1|"stamp"», skip_serializing_if = "Option::is_off")]
            a: u16,
        }
        #[test_case(«port»(), [«4|LIMIT»])]
        fn works() {}
        impl Conf { fn $2is_off(&self) -> bool { true } }
    """)


def test_a_guess_at_a_type_rules_nothing_out(check):
    check("""
        #- src/lib.rs
        use lru::LruCache;
        pub struct Job;
        pub struct Other;
        pub struct Queue;
        impl Job { fn $0run(&self) {} }
        impl Other { fn run(&self) {} }
        impl From<Other> for Queue {}
        fn a(other: Other, job: Job, jobs: Vec<Job>, others: Vec<Other>, queue: Queue, typed: LruCache<String, Job>) {
            let mut last = None;
            loop {
                if let Some(it) = last { it.‹run›(); }
                last = Some(job);
            }
            LruCache::new(8).get(1).unwrap().‹run›();
            typed.get("a").unwrap().‹run›();
            for it in queue { it.‹run›(); }
            (other * other).‹run›();
            (2 * job).«run»();
            (-other).‹run›();
            let copies: Vec<_> = jobs.iter().collect();
            copies[0].«run»();
            others.iter().collect::<Job>().«run»();
            let (_, .., end) = (other, other, other, job);
            end.‹run›();
            let mut sum = unknown();
            sum += other;
            sum.‹run›();
            let late;
            if c { late = other } else { late = unknown() }
            late.‹run›();
            match c { 1 => other, _ => unknown() }.‹run›();
            select! { other = next() => other.‹run›() }
            other.run();
        }
    """)


def test_the_keys_of_a_literal_inside_a_macro(check):
    check("""
        #- src/lib.rs
        pub struct Job { $0due: u8 }
        pub struct Bill { due: u8 }
        fn a(due: u8) {
            table! { 1 => Job { «due»: 1 }, 2 => Job { «due» }, 3 => Bill { due: 1 }, due: 2 }
            assert!(matches!(b, Job { «due»: 1, .. } if c));
        }
    """)


def test_the_syntax_of_the_2024_edition(check):
    check("""
        #- src/lib.rs
        pub struct $2Job { $1next: Option<«2|Job»> }
        impl «2|Job» { fn $0run(&self) -> bool { true } }
        unsafe extern "C" {
            pub safe fn $3tick();
            pub unsafe static $4COUNT: u8;
        }
        struct $5Unit<T> where T: Copy;
        fn a<'a>(job: &'a «2|Job», unit: «5|Unit»<u8>) -> impl Sized + use<'a> {
            if let Some(one) = &job.«1|next» && one.«run»() && let Some(two) = &one.«1|next» { two.«run»(); }
            let later = async |it: «2|Job»| it.«run»();
            let place = (&raw const job.«1|next», #[cfg(a)] &raw mut «4|COUNT»);
            let «2|Job» { #[cfg(a)] «1|next», .. } = job;
            assert_data_eq!(«3|tick»(), str![[r#"a"#]]);
        }
    """)


def test_bit_flags(check):
    check("""
        #- src/lib.rs
        bitflags::bitflags! {
            pub struct $0Mode: u8 {
                const $1READ = 1;
                const BOTH = Self::«1|READ».bits() | 2;
            }
        }
        fn a(mode: «Mode») { mode.contains(«Mode»::«1|READ»); }
    """)


def test_a_library_wrapper_may_pass_any_call_on(check):
    check("""
        #- src/lib.rs
        use std::sync::Arc;
        use web::{Data, State};
        pub struct Repo;
        impl Repo { fn $0get(&self) {} fn $1expect(&self) {} }
        fn a(one: Data<Repo>, two: Data<Arc<Repo>>, State(three): State<Arc<Repo>>, all: Vec<Repo>, boxed: Box<Repo>) {
            one.‹get›();
            two.‹get›();
            three.«get»();
            all.get();
            boxed.‹1|expect›();
        }
    """)


def test_a_thread_local_without_a_semicolon(check):
    check("""
        #- src/lib.rs
        thread_local! { static $0DEPTH: u8 = 0 }
        fn $1depth() -> u8 { «DEPTH».with(|it| *it) }
        fn a() { «1|depth»(); }
    """)


def test_a_crate_that_the_root_renames_is_known_in_every_module(check):
    check("""
        #- Cargo.toml
        [package]
        name = "shop"
        #- src/lib.rs
        pub enum Token { $0Word }
        #- tests/all/main.rs
        extern crate shop as store;
        mod words;
        #- tests/all/words.rs
        fn f() { store::Token::«Word»; }
    """)
