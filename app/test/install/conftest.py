# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""One release build serves most tests: checkout -> git -> tarball -> packages -> prefix."""

import shutil

import pytest
from shell import TOP, run

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid",
       "-c", "commit.gpgsign=false", "-c", "core.hooksPath=/dev/null"]


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    """The builds are large, so they are not left for pytest to clear up later."""
    folder = tmp_path_factory.mktemp("install")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def repository(work):
    """The checkout as it stands, committed or not, as a git repository of its own."""
    folder = work / "repository"
    run(*GIT, "init", folder)
    run(*GIT, f"--git-dir={folder}/.git", f"--work-tree={TOP}", "add", "--all", cwd=TOP)
    run(*GIT, "commit", "-m", "Snapshot", cwd=folder)
    run(*GIT, "reset", "--hard", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def release(work, repository):
    """The unpacked tarball, after dpkg-buildpackage has run in it."""
    run("meson", "setup", work / "dist", repository)
    run("meson", "dist", "-C", work / "dist", "--no-tests", "--formats=gztar")
    tarball, = work.glob("dist/meson-dist/*.tar.gz")
    run("tar", "xf", tarball, cwd=work)
    source = work / tarball.name.removesuffix(".tar.gz")
    run("dpkg-buildpackage", "--build=binary", "--no-sign", "--jobs=auto", cwd=source,
        env={"DEB_BUILD_OPTIONS": "noautodbgsym"})
    return source


@pytest.fixture(scope="session")
def release_build(release):
    folder, = release.glob("obj-*")
    return folder


@pytest.fixture(scope="session")
def prefix(work, release_build):
    """A plain "meson install", outside the loader's path. A new prefix compiles nothing again."""
    folder = work / "prefix"
    run("meson", "configure", release_build, f"--prefix={folder}")
    run("meson", "install", "-C", release_build)
    return folder
