"""Measures Coppice beside its baselines, on loopback, and prints a table."""

import argparse
import shutil
import tempfile

from benchmarks import (
    bystander,
    experiments,
    limits,
    replies,
    report,
    search,
    sidebar,
    starting,
    streams,
    trees,
)
from benchmarks.coppice_site import throwaway_site
from benchmarks.peer_site import PeerSite
from benchmarks.processes import paced_provider

# In this order, each finds a site that those before it have left small.
SECTIONS = {
    each.__name__.rpartition(".")[2]: each
    for each in (starting, streams, replies, experiments, trees, bystander, sidebar, search, limits)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bin/benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"Any of: {', '.join(SECTIONS)}.")
    parser.add_argument("--peer", metavar="PROGRAM", help="Open WebUI's command, to measure it too.")
    parser.add_argument("--database-url", default="", help="An empty PostgreSQL database, which it fills.")
    parser.add_argument("--redis-url", default="")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section named {unknown.pop()}")
    if arguments.peer and not shutil.which(arguments.peer):
        parser.error(f"there is no program at {arguments.peer}")
    with (
        throwaway_site(DATABASE_URL=arguments.database_url, REDIS_URL=arguments.redis_url),
        paced_provider() as provider,
        tempfile.TemporaryDirectory() as folder,
    ):
        peer = PeerSite(arguments.peer, provider, folder) if arguments.peer else None
        report.heading()
        for name, section in SECTIONS.items():
            if name in (arguments.sections or SECTIONS):
                section.run(provider, peer)


if __name__ == "__main__":
    main()
