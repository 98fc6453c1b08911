# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Check that a shared library, its version map and its public headers name the same symbols."""

import argparse
import re
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

# DPDK 25.07 and later export these from a library of their own, which may be in the same process.
DPDK_SYMBOLS = {"rte_pmu", "rte_pmu_init", "rte_pmu_fini", "rte_pmu_add_event",
                "__rte_pmu_enable_group"}


def defined(library: Path, table: str) -> set[str]:
    """An absolute symbol is the name of a version, or of a source file."""
    with library.open("rb") as file:
        section = ELFFile(file).get_section_by_name(table)
        return {symbol.name for symbol in (section.iter_symbols() if section else [])
                if symbol["st_shndx"] not in ("SHN_UNDEF", "SHN_ABS")
                and (table == ".symtab" or symbol["st_info"]["bind"] != "STB_LOCAL")}


def without_comments(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|^\s*#(?:\\\n|[^\n])*", "", path.read_text(), flags=re.S | re.M)


def listed(version_map: Path) -> set[str]:
    return set(re.findall(r"(\w+);", re.sub(r"}[^;]*;", "", without_comments(version_map))))


def declared(header: Path) -> set[str]:
    """The linker names of the functions and variables that a header leaves to the library."""
    text, bodies = without_comments(header).replace('extern "C" {', ""), 1
    while bodies:
        text, bodies = re.subn(r"{[^{}]*}", ";", text)
    names = set()
    for statement in text.split(";"):
        if re.match(r"\s*(__rte_experimental\s+)?(static|typedef)\b", statement):
            continue
        name = (re.search(r'__asm__\("(\w+)"\)', statement)
                or re.search(r"\b(_*rte_\w+)\(", statement)
                or re.search(r"\bextern\b.*\b(_*rte_\w+)", statement, re.S))
        if name:
            names.add(name[1])
    return names


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("map", type=Path)
    parser.add_argument("headers", type=Path, nargs="+")
    args = parser.parse_args()
    exported = defined(args.library, ".dynsym")
    places = {
        "the library's exports": exported,
        "the version map": listed(args.map),
        "the public headers": {name for header in args.headers for name in declared(header)},
    }
    faults = [f"{name} is missing from {place}" for name in sorted(set().union(*places.values()))
              for place, names in places.items() if name not in names]
    # One that the map hides would still clash in a static link.
    faults += [f"{name} is DPDK's own symbol. Rename it with an assembler label."
               for name in sorted(DPDK_SYMBOLS & (exported | defined(args.library, ".symtab")))]
    for fault in faults:
        print(f"{args.library.name}: {fault}", file=sys.stderr)
    print(*sorted(exported), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
