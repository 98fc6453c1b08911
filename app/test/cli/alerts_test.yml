# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# For "promtool test rules". A value stands for each minute.

rule_files: [../../pmu/serve/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy process raises nothing
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_lcore_measured_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+60x15
      - series: dpdk_pmu_lcore_busy_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+48x15
      - series: dpdk_pmu_lcore_stall_seconds_total{instance="m", app="a", pid="7", lcore="1", cause="preempted"}
        values: 0+1x15
      - series: dpdk_pmu_lcore_hang_seconds{instance="m", app="a", pid="7", lcore="1"}
        values: 0x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 9x15
      - series: dpdk_pmu_port_unsent_packets{instance="m", app="a", pid="7", port="0"}
        values: 9x15
    alert_rule_test:
      - alertname: DpdkLcoreHung
        eval_time: 10m
      - alertname: DpdkLcoreSaturated
        eval_time: 10m
      - alertname: DpdkPortDrops
        eval_time: 10m
      - alertname: DpdkProcessSilent
        eval_time: 10m

  - name: a hang fires at once, is the cause of drops, and is no saturation
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_lcore_measured_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+60x15
      - series: dpdk_pmu_lcore_other_seconds_total{instance="m", app="a", pid="7", lcore="1", part="off_cpu"}
        values: 0+60x15
      - series: dpdk_pmu_lcore_hang_seconds{instance="m", app="a", pid="7", lcore="1"}
        values: 0 30+60x10 0x4
      - series: dpdk_pmu_lcore_stall_seconds_total{instance="m", app="a", pid="7", lcore="1", cause="blocked"}
        values: 0+1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 0+600x15
    alert_rule_test:
      - alertname: DpdkLcoreHung
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, lcore: 1, severity: critical}
            exp_annotations:
              summary: 'Lcore 1 of pid 7 on m has not polled for 30s.'
      - alertname: DpdkLcoreHung
        eval_time: 13m
      - alertname: DpdkLcoreSaturated
        eval_time: 10m
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: hung}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: hung.'

  - name: saturation must last, and comes before stalls as a cause
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_lcore_measured_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+60x15
      - series: dpdk_pmu_lcore_busy_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+57x15
      - series: dpdk_pmu_lcore_stall_seconds_total{instance="m", app="a", pid="7", lcore="1", cause="preempted"}
        values: 0+1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 0+600x15
    alert_rule_test:
      - alertname: DpdkLcoreSaturated
        eval_time: 4m
      - alertname: DpdkLcoreSaturated
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, lcore: 1, severity: warning}
            exp_annotations:
              summary: 'Lcore 1 of pid 7 on m has used 95% of its time.'
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: saturated}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: saturated.'

  - name: an lcore that has half a CPU is saturated, and its longest stalls are the cause
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_lcore_measured_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+60x15
      - series: dpdk_pmu_lcore_busy_seconds_total{instance="m", app="a", pid="7", lcore="1"}
        values: 0+30x15
      - series: dpdk_pmu_lcore_other_seconds_total{instance="m", app="a", pid="7", lcore="1", part="off_cpu"}
        values: 0+30x15
      - series: dpdk_pmu_lcore_stall_seconds_total{instance="m", app="a", pid="7", lcore="1", cause="preempted"}
        values: 0+30x15
      - series: dpdk_pmu_lcore_stall_seconds_total{instance="m", app="a", pid="7", lcore="1", cause="page-faults"}
        values: 0+1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 0+600x15
    alert_rule_test:
      - alertname: DpdkLcoreSaturated
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, lcore: 1, severity: warning}
            exp_annotations:
              summary: 'Lcore 1 of pid 7 on m has used 100% of its time.'
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: preempted}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: preempted.'

  - name: with stock telemetry alone the cause is not known, and the alert ends
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 0+600x10 6000x4
    alert_rule_test:
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: unknown}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: unknown.'
      - alertname: DpdkPortDrops
        eval_time: 15m

  - name: a want of mbufs explains what is missed
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="imissed"}
        values: 0+600x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="rx_nombuf"}
        values: 0+600x15
    alert_rule_test:
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: mbufs-exhausted}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: mbufs-exhausted.'

  - name: one port can drop for several causes
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="ierrors"}
        values: 0+600x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="oerrors"}
        values: 0+600x15
      - series: dpdk_pmu_port_drops_total{instance="m", app="a", pid="7", port="0", kind="driver_drops"}
        values: 0+600x15
      - series: dpdk_pmu_port_unsent_packets{instance="m", app="a", pid="7", port="0"}
        values: 0+600x15
    alert_rule_test:
      - alertname: DpdkPortDrops
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: ierrors}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: ierrors.'
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: oerrors}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: oerrors.'
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: driver_drops}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: driver_drops.'
          - exp_labels: {instance: m, app: a, pid: 7, port: 0, severity: warning, cause: tx-full}
            exp_annotations:
              summary: 'Port 0 of pid 7 on m drops 10 packets a second. Cause: tx-full.'

  - name: silence must last a minute
    interval: 1m
    input_series:
      - series: dpdk_pmu_running{instance="m", app="a", pid="7"}
        values: 1 0 1 0 0
    alert_rule_test:
      - alertname: DpdkProcessSilent
        eval_time: 1m
      - alertname: DpdkProcessSilent
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: m, app: a, pid: 7, severity: critical}
            exp_annotations:
              summary: 'Pid 7 on m is stopped, or its telemetry does not answer.'
