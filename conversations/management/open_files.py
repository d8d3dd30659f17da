import resource
from contextlib import suppress

# Linux's usual ceiling, and then macOS's, which refuses more even where its hard limit is "unlimited".
_WANTED = (1024 * 1024, 10_240)


def allow_many_open_files() -> None:
    """Every tab and every running reply holds a socket, and the usual soft limit is 1,024, or 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _WANTED:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft == resource.RLIM_INFINITY or soft >= limit:
            return
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return
