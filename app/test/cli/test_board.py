# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The plugin's lcores are on a board, whichever copy of the library it has."""

import mmap
import os
import socket
import struct
import subprocess
import time

import pytest
from hosted import ARGUMENTS, TESTS, by_hand, cc
from test_loading import HOST, static  # noqa: F401


@pytest.fixture(scope="module")
def offsets(tmp_path_factory):
    """Those of lcore 0's beat, tid and is_polling, and of the request to start."""
    source = tmp_path_factory.mktemp("offsets") / "offsets.c"
    source.write_text('#include <stdio.h>\n#include "stats/board.h"\nint main(void) {' + "".join(
        f'printf("%zu ", offsetof(struct pmu_board, {field}));'
        for field in ("lcores[0].heart.beat", "lcores[0].tid", "lcores[0].is_polling",
                      "starts_asked")) + "}")
    program = cc(source.with_suffix(""), f"-I{TESTS.parents[1]}/lib/pmu", source)
    return [int(word) for word in subprocess.check_output([program]).split()]


def word(board, form, offset):
    return struct.unpack_from(form, board, offset)[0]


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("is_static", [False, True])
def test_a_polling_lcore_beats_on_a_board_that_cannot_be_cut(build, static, tmp_path,  # noqa: F811
                                                             offsets, is_static):
    beat_at, tid_at, is_polling_at, starts_at = offsets
    name = f"dpdk-test-board-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("\0" + name)
        listener.settimeout(30)
        with subprocess.Popen([static if is_static else build / HOST, *ARGUMENTS], env=by_hand(
                build, tmp_path, "eal start" + " busy" * 12, RTE_PMU_OBSERVER="@" + name),
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                _, (fd,), _, _ = socket.recv_fds(listener, 1, 1)
                with open(fd, "r+b") as file, mmap.mmap(fd, 0) as board:
                    with pytest.raises(PermissionError):
                        file.truncate(0)
                    until(lambda: word(board, "I", is_polling_at))
                    assert word(board, "I", starts_at) == 1, "it has not waited for its observer"
                    beat = word(board, "Q", beat_at)
                    until(lambda: word(board, "Q", beat_at) > beat)
                    assert word(board, "i", tid_at) == process.pid
                assert "dpdk-pmu-board" not in subprocess.run(
                    ["ls", "-l", f"/proc/{process.pid}/fd"], capture_output=True, text=True).stdout
            finally:
                process.kill()
