"""The one place that makes outbound clients, and the one that starts child processes.

Every client asks `proxy` which way to go, keeps no cookies, reads no ~/.netrc, and lets no redirect take a
key elsewhere. Each library has a module of its own, so that none is imported before it is needed.

Every child gets one of the `environments`. `children` starts a module, and `pool` runs a function.
"""
