"""Leaves only the picture in a file: no position, time, camera, caption, thumbnail or trailer.

Each format's reader keeps what it knows to be needed, and drops the rest. Nothing is decoded, so no quality
is lost and size is no obstacle. Orientation and colour profiles are kept.

Requests of history version 2 are rebuilt with this package, so a change to its output needs a new version.
"""
