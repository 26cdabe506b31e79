"""What the code inside users' programs may import and export."""

import platform
import re

import harness

AGENT = harness.BUILD_DIR / ".libs" / "libhotline-agent.so"

# None of these allocates, locks, uses stdio, enters the loader or is a cancellation point.
# fcntl is one only when it waits for a file lock.
SIGNAL_SAFE = set(
    """
    access fcntl getegid geteuid getgid getpid getrlimit getrusage gettid getuid getxattr ioctl
    kill mmap munmap prctl stat syscall
    clock_gettime getcontext pthread_equal pthread_self swapcontext
    environ getauxval getenv getpagesize
    sigaddset sigdelset sigemptyset sigfillset sigismember sigorset
    bcmp memcmp memcpy memmove mempcpy memset stpcpy strchr strcmp strcpy strcspn strlen strncmp
    strnlen strrchr strspn
    ZydisDecoderDecodeFull ZydisDecoderEnableMode ZydisDecoderInit ZydisGetVersion
    __cpu_indicator_init __cpu_model
    __libc_single_threaded __xstat _dl_find_object
    _DYNAMIC _GLOBAL_OFFSET_TABLE_
    __ehdr_start __errno_location __stack_chk_fail __stack_chk_guard
    """.split()
)
# What the manual lets an overflow handler call.
ALLOWED_IN_HANDLERS = {
    "hotline_bins_add",
    *(f"hotline_counters_{verb}" for verb in "start stop reset read lost".split()),
    *(
        prefix + name
        for prefix in ("PAPI_", "papif_")
        for name in """
        start stop reset read read_ts accum state get_overflow_event_index
        get_real_cyc get_real_nsec get_real_usec get_virt_cyc get_virt_nsec get_virt_usec
        """.split()
    ),
}
# It asks the loader once, from the agent's constructor, before there is a handler.
SAFE_AFTER_START = {"hotline_libc", "hotline_libc_is_resolved"}
# The compiler's own atomics on arm64.
COMPILER_SUPPORT = "__aarch64_"

WRAPPERS = set(
    """
    execl execle execlp execv execve execveat execvp execvpe fexecve posix_spawn posix_spawnp
    popen system dlclose pthread_create thrd_create
    __sysv_signal bsd_signal sigaction sigaltstack sigignore signal sigset sysv_signal
    pthread_sigmask sigprocmask sigsuspend sigtimedwait sigwait sigwaitinfo
    __sigaction ssignal __sigsuspend __sigpause __xpg_sigpause sigpause
    sigblock siggetmask sighold sigrelse sigsetmask
    aio_fsync aio_fsync64 aio_read aio_read64 aio_write aio_write64 lio_listio lio_listio64
    clock_nanosleep epoll_wait nanosleep pause poll pthread_cond_clockwait read select
    sem_timedwait sem_wait usleep
    getaddrinfo_a mq_notify timer_create
    __ppoll_chk epoll_pwait epoll_pwait2 ppoll prctl pselect
    """.split()
)
if platform.machine() == "x86_64":
    WRAPPERS.add("syscall")
if harness.GLIBC < (2, 30):
    WRAPPERS.remove("pthread_cond_clockwait")
HOOKS = {"__gmon_start__"}

# The C library's calls that handle, block or wait for signals have one of these in their names.
# The time64 forms exist only on 32-bit machines, and would show up here.
ABOUT_SIGNALS = re.compile("sig(?!n)|signal|poll|select|pause|context|jmp")
NEED_NO_WRAPPER = re.compile(
    r"""
    # They work on a set, a name or an attribute, and not on the thread.
      _*sig(add|and|del|empty|fill|isempty|or)set | _*sigismember | sig(abbrev|descr)_np
    | psiginfo | psignal | strsignal | __libc_\w+sig\w* | \w+attr_[gs]etsig\w+ | makecontext
    # They send a signal, or have nothing to do with one.
    | gsignal | (pthread_)?sigqueue | pidfd_send_signal | (cnd|pthread_cond)_signal
    | epoll_c\w+ | svc_getreq_poll | __rpc_\w+
    # They wait with the thread's own mask, and no sample arrives during a system call.
    | __poll(_chk)? | __select | signalfd | sigpending
    # They put back the real mask or action that they found.
    | _*(sig)?(set|long)jmp(_chk)? | (get|set|swap)context | siginterrupt
    # Obsolete: the first only fails, and the second has no size for the stack.
    | sigreturn | sigstack
    """,
    re.VERBOSE,
)


def unfortified(name):
    return re.sub(r"^__(\w+)_chk$", r"\1", name)


class Linkage(harness.Case):
    def symbols(self, *arguments, types=None):
        harness.require("nm")
        lines = self.run_command("nm", "--portability", *arguments).stdout.splitlines()
        entries = [line.split() for line in lines if line and not line.endswith(":")]
        return {name for name, kind, *_ in entries if types is None or kind in types}

    def objects_of(self, source):
        folder = harness.BUILD_DIR / source.parent.relative_to(harness.SOURCE_DIR) / ".libs"
        objects = [*folder.glob(f"{source.stem}.o"), *folder.glob(f"*-{source.stem}.o")]
        self.assertTrue(objects, f"{source} has not been built")
        return objects

    def test_signal_context_calls_only_safe_functions(self):
        sources = set((harness.SOURCE_DIR / "src").rglob("*_sigsafe.c"))
        if platform.machine() != "x86_64" or harness.lacks("ZYDIS"):
            sources -= set((harness.SOURCE_DIR / "src" / "lookahead").rglob("*.c"))
        objects = [path for source in sources for path in self.objects_of(source)]
        own = self.symbols("--defined-only", "--extern-only", *objects)
        self.assertIn("hotline_ring_push", own)
        self.assertEqual(ALLOWED_IN_HANDLERS - own, set())
        # Variables run no code, wherever they are defined.
        own |= self.symbols(*(harness.BUILD_DIR / "src").glob("*/.libs/*.o"), types="BCDR")
        for path in objects:
            with self.subTest(path.name):
                imports = {
                    unfortified(name)
                    for name in self.symbols("--undefined-only", path)
                    if not name.startswith(COMPILER_SUPPORT)
                }
                self.assertEqual(imports - own - SIGNAL_SAFE - SAFE_AFTER_START, set())

    def test_agent_exports_only_its_wrappers(self):
        self.assertEqual(self.symbols("--dynamic", "--defined-only", AGENT), WRAPPERS | HOOKS)

    def test_every_call_about_signals_is_wrapped_or_needs_no_wrapper(self):
        libc = self.run_command("gcc", "-print-file-name=libc.so.6").stdout.strip()
        exports = self.symbols("--dynamic", "--defined-only", libc, types="TWi")
        current = {name.split("@@")[0] for name in exports if "@@GLIBC_2" in name}
        calls = {name for name in current if ABOUT_SIGNALS.search(name)}
        self.assertIn("__ppoll_chk", calls)
        self.assertEqual({n for n in calls - WRAPPERS if not NEED_NO_WRAPPER.fullmatch(n)}, set())

    def test_agent_needs_only_libc_and_binds_at_load_time(self):
        harness.require("readelf")
        dynamic = self.run_command("readelf", "--dynamic", AGENT).stdout
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
        parts = {"libanl.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1"}
        self.assertEqual(
            {name for name in needed if not name.startswith("ld-")},
            {"libc.so.6", *(parts if harness.GLIBC < (2, 34) else ())},
        )
        self.assertIn("BIND_NOW", dynamic)


if __name__ == "__main__":
    harness.main()
