# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The graph source. guest/record.sh has its costs against their truth."""

import pytest
from hosted import plugin_flags
from ports import EAL, said
from runs import one
from sourced import link_static, record, warns

LATE = "could not see a graph being made"
NODES = ["known_first", "known_work", "known_last"]


@pytest.fixture
def run(pmu, build, tmp_path):
    def run(words, *options, program=build / "app/test/dpdk-test-graph-loads"):
        report, out = record(pmu, tmp_path, program, words, *options, eal=["--vdev", "net_null0"])
        return report, out, [one(report["regions"], name=name, items=said(out, "made"))
                             for name in NODES]
    return run


@pytest.mark.parametrize("words", ["saturated 20000", "light 2000", "again 10000", "cold 50000"])
def test_nodes_are_counted_and_nested_under_the_queues_cost(run, words):
    report, out, nodes = run(words)
    queue = one(report["regions"], name="port0.rx0")
    assert sum(node["calls"] + node["idle_calls"] for node in nodes) == said(out, "calls")
    in_nodes = sum(node["ns_per_item"] for node in nodes)
    assert in_nodes == pytest.approx(queue["ns_per_item"], rel=0.4)
    assert queue["events"]["tsc"]["self"] < 0.5 * queue["events"]["tsc"]["total"]
    assert not warns(report, LATE)


def test_an_lcore_with_no_queue_is_as_busy_as_its_nodes(run):
    report, _, nodes = run("alone 20000")
    assert one(report["lcores"], lcore=0)["busy_share"] == pytest.approx(
        min(1, sum(node["busy_share"] for node in nodes)), abs=0.02)
    assert all(node["events"]["tsc"]["estimate"] for node in nodes)


def test_nodes_are_counted_on_the_lcores_that_the_dispatch_model_gives_them(pmu, build, tmp_path):
    done = pmu("record", "-o", tmp_path, "--", build / "app/test/dpdk-test-graph-loads", *EAL,
               "--vdev", "net_null0", "-m", "128", "--", "dispatch", 20000, status=None)
    if "no dispatch model" in done.stdout:
        pytest.skip("this DPDK has no dispatch model")
    assert done.returncode == 0, done.stderr
    report = pmu.json("report", tmp_path)
    totals = [one(report["region_totals"], name=name, items=said(done.stdout, "made"))
              for name in NODES]
    assert one(report["regions"], name="known_first")["lcore"] == 0
    assert one(report["regions"], name="known_work", lcore=1)["items"] > 0
    # These two spin for about as long, though each on its own CPU.
    assert 1 / 3 < totals[1]["ns_per_item"] / totals[0]["ns_per_item"] < 3


def test_exact_times_every_call(run):
    _, _, nodes = run("alone 2000", "--exact")
    assert all(node["events"]["tsc"]["untimed_calls"] <= node["preempted_calls"] + 5
               for node in nodes)


def test_a_static_program_is_measured_as_it_is_or_with_the_plugin_linked_in(run, build, tmp_path):
    report, _, _ = run("again 10000", program=link_static(tmp_path, "graph_loads", "-rdynamic"))
    assert warns(report, LATE)
    (tmp_path / "run").rename(tmp_path / "preloaded")
    report, _, _ = run("saturated 2000",
                       program=link_static(tmp_path, "graph_loads", *plugin_flags(build)))
    assert not warns(report, LATE)


def test_a_graph_that_the_application_has_attached_is_counted_once(pmu, build, tmp_path):
    command = [build / "examples/dpdk-pmu-graph", *EAL, "-m", "64"]
    pmu("record", "-o", tmp_path / "run", "--", *command)
    report = pmu.json("report", tmp_path / "run")
    assert report["regions"] and not any(region["events"]["tsc"]["estimate"]
                                         for region in report["regions"])
