"""What binding must know of Go's libraries: which can give a value of ours back, and the standard interfaces."""

from collections.abc import Iterable

from code_context.binding import values as v
from code_context.binding.library import Library, words
from code_context.binding.values import Value
from code_context.languages.go.packages import is_standard

BUILTINS = words(
    """any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32 float64
    imag int int8 int16 int32 int64 len make max min new panic print println real recover rune string uint uint8 uint16
    uint32 uint64 uintptr"""
)

# The methods that a type needs to be one of these.
INTERFACES = {
    "error": "Error",
    "container/heap.Interface": "Len Less Swap Push Pop",
    "context.Context": "Deadline Done Err Value",
    "database/sql.Scanner": "Scan",
    "database/sql/driver.Valuer": "Value",
    "encoding.BinaryMarshaler": "MarshalBinary",
    "encoding.BinaryUnmarshaler": "UnmarshalBinary",
    "encoding.TextMarshaler": "MarshalText",
    "encoding.TextUnmarshaler": "UnmarshalText",
    "encoding/json.Marshaler": "MarshalJSON",
    "encoding/json.Unmarshaler": "UnmarshalJSON",
    "flag.Value": "String Set",
    "fmt.Stringer": "String",
    "hash.Hash": "Write Sum Reset Size BlockSize",
    "io.Closer": "Close",
    "io.ReadCloser": "Read Close",
    "io.ReadSeeker": "Read Seek",
    "io.ReadWriteCloser": "Read Write Close",
    "io.ReadWriter": "Read Write",
    "io.Reader": "Read",
    "io.ReaderAt": "ReadAt",
    "io.ReaderFrom": "ReadFrom",
    "io.Seeker": "Seek",
    "io.StringWriter": "WriteString",
    "io.WriteCloser": "Write Close",
    "io.Writer": "Write",
    "io.WriterTo": "WriteTo",
    "io/fs.FS": "Open",
    "io/fs.File": "Stat Read Close",
    "io/fs.FileInfo": "Name Size Mode ModTime IsDir Sys",
    "log/slog.Handler": "Enabled Handle WithAttrs WithGroup",
    "net.Addr": "Network String",
    "net.Conn": "Read Write Close LocalAddr RemoteAddr SetDeadline SetReadDeadline SetWriteDeadline",
    "net.Listener": "Accept Close Addr",
    "net/http.FileSystem": "Open",
    "net/http.Flusher": "Flush",
    "net/http.Handler": "ServeHTTP",
    "net/http.Hijacker": "Hijack",
    "net/http.ResponseWriter": "Header Write WriteHeader",
    "net/http.RoundTripper": "RoundTrip",
    "sort.Interface": "Len Less Swap",
    "sync.Locker": "Lock Unlock",
}

_GENERIC_PACKAGES = words("cmp iter maps math/rand/v2 slices sync unique weak")


class GoLibrary(Library):
    def instance(self, spelled: v.LibraryName) -> Value:
        if spelled.full_name == "iter.Seq2":  # A loop takes it apart as it does a map.
            return v.LibraryObject("map", spelled.arguments)
        return super().instance(spelled)

    def keeps_out(self, value: Value) -> bool:
        """Only through type arguments can a library's field or result have a type of ours."""
        return not isinstance(value, v.LibraryName) or not (value.arguments or v.written_inside(value.source))

    def gives_foreign(self, function: v.LibraryName, arguments: Iterable[Value]) -> bool:
        """A generic function takes its type arguments from what it is given. Any outside the standard may be one."""
        package = function.source
        if isinstance(package, v.LibraryName) and package.is_module:
            may_be_generic = package.full_name in _GENERIC_PACKAGES or not is_standard(package.full_name)
        else:
            may_be_generic = function.full_name in ("min", "max")
        return self.keeps_out(function) and (not may_be_generic or all(map(v.is_foreign, arguments)))
