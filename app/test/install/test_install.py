# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

import json
import os
import shlex
import shutil

import pytest
from shell import EAL, TOP, needs_perf, run

CONSUMER = TOP / "app/test/install/consumer"
STRICT = ["-Wall", "-Wextra", "-Werror"]
COMPILERS = ["gcc -std=c11 -xc", "clang -std=c11 -xc",
             "g++ -std=c++17 -xc++", "clang++ -std=c++17 -xc++"]


def libdir(root):
    return next(root.glob("lib/**/libdpdk_pmu.so.1")).parent


def flags(prefix, *arguments):
    path = {"PKG_CONFIG_PATH": f"{libdir(prefix)}/pkgconfig"}
    return shlex.split(run("pkg-config", *arguments, env=path).stdout)


def check_consumer(program, link, env=None):
    needed = run("readelf", "--dynamic", program).stdout
    for library in ["[libdpdk_pmu.so.1]", "[libdpdk_pmu_graph.so.1]", "[librte_eal.so"]:
        assert (library in needed) == (link == "shared"), needed
    needs_perf()
    done = run(program, *EAL, "--trace=lib.pmu.read", f"--trace-dir={program}.trace", env=env)
    assert " faults\n" in done.stdout


def check_record(root, folder, env=None):
    """The main job: what the stock testpmd spends per packet."""
    needs_perf()
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    run(root / "bin/dpdk-pmu", "record", "-e", "page-faults", "--duration", "5s", "-o", folder,
        "--", "dpdk-testpmd", f"--lcores=(0,1)@({cpus})", *EAL, "--vdev=net_null0", "--",
        "--total-num-mbufs=2048", "--stats-period=1", env=env, timeout=120)
    report = json.loads(run(root / "bin/dpdk-pmu", "report", "--format=json", folder,
                            env=env).stdout)
    assert any(region["items"] > 0 and region["events"]["tsc"]["per_item"] > 0
               for region in report["regions"]), report


def test_install_has_every_part(prefix):
    parts = ["bin/dpdk-pmu", "share/man/man1/dpdk-pmu.1",
             "share/bash-completion/completions/dpdk-pmu"]
    assert [part for part in parts if not (prefix / part).is_file()] == []
    assert {path.name for path in prefix.glob("include/dpdk-pmu*/*")} == {
        path.name for folder in ["lib", "drivers"] for path in TOP.glob(f"{folder}/**/rte_*.h")}
    plugin, = flags(prefix, "--variable=plugin", "libdpdk-pmu-ethdev")
    assert (prefix / plugin).is_file()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_ring_header_takes_one_flag_and_nothing_to_link(prefix, compiler, tmp_path):
    flag, = flags(prefix, "--cflags", "--libs", "libdpdk-pmu-ring")
    (tmp_path / "main.c").write_text("#include <rte_mbuf.h>\n"
                                     "int main(void) { return !!__rte_pmu_ring_hooks.dequeue; }\n")
    run(*compiler.split(), *STRICT, "-D_GNU_SOURCE", flag, *flags(prefix, "--cflags", "libdpdk"),
        tmp_path / "main.c", "-o", tmp_path / "main")
    run(tmp_path / "main")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_header_compiles_alone(prefix, compiler, tmp_path):
    # Another architecture's registers cannot be named here. rte_pmu.h shows which is ours.
    cflags = flags(prefix, "--cflags", "libdpdk-pmu")
    used = run("cc", "-M", *cflags, prefix / "include/dpdk-pmu/rte_pmu.h").stdout
    for header in prefix.glob("include/dpdk-pmu/*.h"):
        if "_pmc_" not in header.name or header.name in used or "generic" in header.name:
            (tmp_path / f"{header.stem}.c").write_text(f"#include <{header.name}>\n" * 2)
    run(*compiler.split(), *STRICT, "-fsyntax-only", *cflags, *tmp_path.glob("*.c"))


@pytest.mark.parametrize("link", ["shared", "static"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_program_builds_with_only_the_pkg_config_flags(prefix, compiler, link, tmp_path):
    static = ["--static"] if link == "static" else []
    run(*compiler.split(), *STRICT, "-O2", CONSUMER / "main.in", "-o", tmp_path / "main",
        *flags(prefix, *static, "--cflags", "--libs", "libdpdk-pmu-graph"))
    check_consumer(tmp_path / "main", link, {"LD_LIBRARY_PATH": str(libdir(prefix))})
    (tmp_path / "main").unlink()


def test_static_program_takes_the_plugin_from_its_pkg_config_file(prefix, tmp_path):
    run("gcc", "-xc", CONSUMER / "main.in", "-o", tmp_path / "main",
        *flags(prefix, "--libs", "libdpdk-pmu-ethdev"),
        *flags(prefix, "--static", "--cflags", "--libs", "libdpdk-pmu-graph"))
    assert ".note.dpdk-pmu-ethdev" in run("readelf", "-WS", tmp_path / "main").stdout
    check_consumer(tmp_path / "main", "static")


@pytest.mark.parametrize("cc, cxx", [("gcc", "g++"), ("clang", "clang++")])
def test_program_builds_with_a_subproject_from_a_git_url(work, repository, cc, cxx):
    project = shutil.copytree(CONSUMER, work / f"consumer-{cc}")
    (project / "subprojects").mkdir()
    (project / "subprojects/dpdk-pmu.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = HEAD\n"
        "[provide]\ndependency_names = libdpdk-pmu, libdpdk-pmu-graph\n")
    run("meson", "setup", "build", "--force-fallback-for=dpdk-pmu", "--buildtype=plain",
        cwd=project, env={"CC": cc, "CXX": cxx})
    targets = json.loads(run("meson", "introspect", "--targets", "build", cwd=project).stdout)
    assert [target["name"] for target in targets
            if "/app/test/" in target["defined_in"] or "/examples/" in target["defined_in"]] == []
    programs = [f"{link}-{language}" for link in ["shared", "static"] for language in ["c", "cpp"]]
    run("ninja", "-C", "build", *programs, cwd=project)
    for program in programs:
        check_consumer(project / "build" / program, program.split("-")[0])


def test_installed_command_records_the_stock_testpmd(prefix, tmp_path):
    check_record(prefix, tmp_path / "run")


def test_debian_packages_resolve_and_record_the_stock_testpmd(release, tmp_path):
    packages = sorted(release.parent.glob("*.deb"))
    assert [package.name.split("_")[0] for package in packages] == [
        "dpdk-pmu", "libdpdk-pmu-dev", "libdpdk-pmu1"]
    run("apt-get", "install", "--simulate", *packages)
    for package in packages:
        run("dpkg-deb", "--extract", package, tmp_path)
    check_record(tmp_path / "usr", tmp_path / "run",
                 {"LD_LIBRARY_PATH": str(libdir(tmp_path / "usr"))})
