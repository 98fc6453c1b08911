# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# Prometheus rules for "dpdk-pmu serve". They need a scrape at least every minute.

groups:
  - name: dpdk-pmu
    rules:
      # Time off the CPU and time spent measuring are not there to be had for more packets either.
      - record: dpdk_pmu:lcore_load:rate3m
        expr: >
          sum without (part) (
            rate(dpdk_pmu_lcore_busy_seconds_total[3m])
            or rate(dpdk_pmu_lcore_other_seconds_total{part=~"off_cpu|own"}[3m]))
          / rate(dpdk_pmu_lcore_measured_seconds_total[3m])
          unless dpdk_pmu_lcore_hang_seconds > 0

      # Why a process did not poll in time: the first of these that holds. The value is 1.
      - record: dpdk_pmu:process_late:cause
        expr: >
          label_replace(group by (instance, app, pid) (
            max_over_time(dpdk_pmu_lcore_hang_seconds[3m]) > 0), "cause", "hung", "", "")
          or on (instance, app, pid)
          label_replace(group by (instance, app, pid) (
            rate(dpdk_pmu_lcore_busy_seconds_total[3m])
            / rate(dpdk_pmu_lcore_measured_seconds_total[3m]) > 0.9), "cause", "saturated", "", "")
          or on (instance, app, pid)
          group by (instance, app, pid, cause) (topk by (instance, app, pid) (1,
            sum by (instance, app, pid, cause) (rate(dpdk_pmu_lcore_stall_seconds_total[3m])) > 0))
          or on (instance, app, pid)
          label_replace(group by (instance, app, pid) (dpdk_pmu_running),
            "cause", "unknown", "", "")

      # A port that has no mbufs to refill its ring with misses packets too.
      - record: dpdk_pmu:port_drops:rate3m
        expr: >
          label_replace(sum without (kind) (
            rate(dpdk_pmu_port_drops_total{kind="rx_nombuf"}[3m])) > 0,
            "cause", "mbufs-exhausted", "", "")
          or ignoring (cause)
          (sum without (kind) (rate(dpdk_pmu_port_drops_total{kind="imissed"}[3m])) > 0)
            * on (instance, app, pid) group_left (cause) dpdk_pmu:process_late:cause
          or
          label_replace(delta(dpdk_pmu_port_unsent_packets[3m]) / 180 > 0,
            "cause", "tx-full", "", "")
          or
          sum without (kind) (label_replace(
            rate(dpdk_pmu_port_drops_total{kind=~"ierrors|oerrors|driver_drops"}[3m]) > 0,
            "cause", "$1", "kind", "(.*)"))

      - alert: DpdkLcoreHung
        expr: dpdk_pmu_lcore_hang_seconds > 0
        labels:
          severity: critical
        annotations:
          summary: >-
            Lcore {{ $labels.lcore }} of pid {{ $labels.pid }} on {{ $labels.instance }} has not
            polled for {{ $value | humanizeDuration }}.

      - alert: DpdkLcoreSaturated
        expr: dpdk_pmu:lcore_load:rate3m > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            Lcore {{ $labels.lcore }} of pid {{ $labels.pid }} on {{ $labels.instance }} has used
            {{ $value | humanizePercentage }} of its time.

      - alert: DpdkPortDrops
        expr: dpdk_pmu:port_drops:rate3m > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            Port {{ $labels.port }} of pid {{ $labels.pid }} on {{ $labels.instance }} drops
            {{ $value | humanize }} packets a second. Cause: {{ $labels.cause }}.

      - alert: DpdkProcessSilent
        expr: dpdk_pmu_running == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: >-
            Pid {{ $labels.pid }} on {{ $labels.instance }} is stopped, or its telemetry does not
            answer.
