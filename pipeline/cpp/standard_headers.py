"""The headers of standard C, standard C++ and POSIX."""

_C = """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal
stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads time
uchar wchar wctype"""

_POSIX = """aio arpa/inet cpio dirent dlfcn fcntl fmtmsg fnmatch ftw glob grp iconv langinfo libgen
monetary mqueue net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search
semaphore spawn strings sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm sys/socket
sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait syslog tar
termios ulimit unistd utime utmpx wordexp"""

# Not in POSIX, and on nearly every Unix.
_UNIX = """alloca byteswap endian err execinfo getopt ifaddrs malloc memory sys/epoll sys/file
sys/ioctl sys/param sys/syscall sys/sysinfo cxxabi"""

_CPP = """algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat
charconv chrono cinttypes ciso646 climits clocale cmath codecvt compare complex concepts
condition_variable coroutine csetjmp csignal cstdalign cstdarg cstdbool cstddef cstdint cstdio
cstdlib cstring ctgmath ctime cuchar cwchar cwctype deque exception execution expected filesystem
format forward_list fstream functional future initializer_list iomanip ios iosfwd iostream istream
iterator latch limits list locale map memory memory_resource mutex new numbers numeric optional
ostream print queue random ranges ratio regex scoped_allocator semaphore set shared_mutex
source_location span spanstream sstream stack stacktrace stdexcept stop_token streambuf string
string_view strstream syncstream system_error thread tuple type_traits typeindex typeinfo
unordered_map unordered_set utility valarray variant vector version"""

ISO_C_HEADERS = frozenset(f"{name}.h" for name in _C.split())
C_HEADERS = frozenset(f"{name}.h" for name in f"{_C} {_POSIX} {_UNIX}".split())
CPP_HEADERS = frozenset(_CPP.split())
STANDARD_HEADERS = C_HEADERS | CPP_HEADERS

# A build with an older standard or library lacks these.
AFTER_CPP_11 = frozenset(
    """any barrier bit charconv compare concepts coroutine execution expected filesystem format
    latch memory_resource numbers optional print ranges semaphore shared_mutex source_location span
    spanstream stacktrace stop_token string_view syncstream variant version""".split()  # noqa: SIM905
)
