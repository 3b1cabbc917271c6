"""What binding must know of Rust's standard library."""

from code_context.binding import values as v
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.values import Value

BUILTINS = words(
    """AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Debug Default DoubleEndedIterator Drop Eq Err
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Hash Into IntoFuture IntoIterator Iterator None Ok
    Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec
    alloc core drop proc_macro std
    bool char f16 f32 f64 f128 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize"""
)
# What `new` is given is the content of these. Of another type it may be a size or a path.
_WRAPPERS = "Arc AtomicPtr Box Cell ManuallyDrop MaybeUninit Mutex NonNull Pin Rc RefCell RwLock UnsafeCell"


class RustLibrary(Library):
    def instance(self, spelled: v.LibraryName) -> Value:
        if spelled.name == "Result":  # Without its error, it holds one thing, as an option does.
            spelled = v.with_arguments(spelled, spelled.arguments[:1])
        elif spelled.name in ("Ref", "RefMut"):  # That of a concurrent map names the key first.
            spelled = v.with_arguments(spelled, spelled.arguments[-1:])
        return super().instance(spelled)

    def may_pass_on(self, wrapper: v.LibraryObject, name: str) -> bool:
        """Any type outside the standard library may implement `Deref`."""
        if wrapper.name in self.pointers:
            return wrapper.name not in ("Pin", "NonNull") and name != "clone"
        return name not in self.methods or wrapper.qualifier.partition(".")[0] not in ("", "std", "core", "alloc")


LIBRARY = RustLibrary(
    methods=results(
        {
            Gives.SAME: "clone cloned copied as_ref as_mut as_deref as_deref_mut as_slice as_pin_mut to_owned "
            "to_vec take ok ok_or ok_or_else map_err context with_context or or_else filter rev skip peekable "
            "by_ref chain collect cast upgrade as_ptr",
            Gives.CONTENT: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked",
            Gives.ITEM: "get_unchecked_mut into_inner get_ref swap_remove or_insert or_insert_with or_default "
            "load load_full",
            Gives.OPTIONAL_ITEM: "get get_mut pop pop_front pop_back first last next peek front back find remove "
            "first_mut last_mut entry",
            Gives.ELEMENTS: "iter iter_mut into_iter drain",
            Gives.KEYS: "keys",
            Gives.VALUES: "values values_mut",
            Gives.NUMBERED: "enumerate",
            Gives.MAPPED: "map",
            Gives.GUARD: "lock read write borrow borrow_mut",
            "usize": "len",
            "bool": "is_empty is_some is_none is_ok is_err contains",
            "String": "to_string",
        }
    ),
    functions=results(
        {
            Gives.WRAPPED: "Some Ok new_unchecked Box.pin Arc.pin Box.from_raw Arc.from_raw Rc.from_raw "
            + " ".join(f"{each}.new" for each in _WRAPPERS.split()),
            Gives.HOLDER: "new",
            Gives.SAME: "clone mem.replace mem.take ptr.replace ptr.read",
        }
    ),
    visitors=words("for_each filter find any all and_then filter_map flat_map retain position is_some_and with"),
    optionals=("Option", "Result", "Poll"),
    futures=words("Future"),
    pointers=words(
        """Arc Box Cow ManuallyDrop MutexGuard NonNull Pin Rc Ref RefMut RwLockReadGuard RwLockWriteGuard Lazy
        LazyLock AssertUnwindSafe guard"""
    ),
    pointer_methods=words("as_ref as_mut as_ptr clone get_mut get_ref get_unchecked_mut unwrap expect cast"),
    derived=words("clone default project project_ref"),
    dereference="deref",
    subscripts=("index",),
    iterators=("into_iter", "next"),
    content_comes_first=False,
    inherits_content=False,
    maps_yield_pairs=True,
    string="str",
    converts=True,
)
