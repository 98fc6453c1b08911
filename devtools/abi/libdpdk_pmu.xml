<abi-corpus version='2.1' soname='libdpdk_pmu.so.1'>
  <elf-function-symbols>
    <elf-symbol name='__rte_pmu_read_slow' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='__rte_pmu_trace_group' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='__rte_pmu_trace_read' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_add_events' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_ack' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_close' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_count_avail' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_disable' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_enable' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_get_event' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_get_fd' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_open' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_read' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_refresh' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_reset' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_counter_set_period' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_dump' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_event_free' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_event_list' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_event_resolve' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_event_try' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_figure_percentile' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_last_error' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_lcore_enable' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_lib_add_event' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_lib_fini' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_lib_init' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_metric_compute' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_metric_get_model' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_metric_set_get' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_read_group' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_record_add_source' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_record_start' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_record_stop' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_begin' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_bursts' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_end' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_lap' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_register' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_register_span' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_reset' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_set_sparse' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_region_split' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_sample_start' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_sample_stop' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_sample_try' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_snapshot_free' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_snapshot_get' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rte_pmu_snapshot_take' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='__rte_pmu_point_read' size='8' version='DPDK_PMU_1' is-default-version='yes' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='__rte_pmu_slots' size='8' version='DPDK_PMU_1' is-default-version='yes' type='tls-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='rte_pmu_last_error' mangled-name='rte_pmu_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_last_error@@DPDK_PMU_1'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='counter.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='rte_pmu_counter_state' id='52d773cd'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RTE_PMU_COUNTER_DISABLED' value='0'/>
      <enumerator name='RTE_PMU_COUNTER_RUNNING' value='1'/>
      <enumerator name='RTE_PMU_COUNTER_MULTIPLEXED' value='2'/>
      <enumerator name='RTE_PMU_COUNTER_PUSHED_OFF' value='3'/>
      <enumerator name='RTE_PMU_COUNTER_TARGET_GONE' value='4'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='rte_pmu_count' size-in-bits='576' is-struct='yes' visibility='default' id='9da77a0f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='enabled_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='running_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='is_estimate' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='state' type-id='52d773cd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='reserved' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='f8db6ac4' const='yes' id='ba0211d3'/>
    <pointer-type-def type-id='ba0211d3' size-in-bits='64' id='ca424afb'/>
    <pointer-type-def type-id='9da77a0f' size-in-bits='64' id='ac93e877'/>
    <pointer-type-def type-id='f8db6ac4' size-in-bits='64' id='7358bbe2'/>
    <function-decl name='rte_pmu_counter_enable' mangled-name='rte_pmu_counter_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_enable@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_refresh' mangled-name='rte_pmu_counter_refresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_refresh@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <parameter type-id='f0981eec'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_disable' mangled-name='rte_pmu_counter_disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_disable@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_reset' mangled-name='rte_pmu_counter_reset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_reset@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_set_period' mangled-name='rte_pmu_counter_set_period' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_set_period@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_read' mangled-name='rte_pmu_counter_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_read@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <parameter type-id='ac93e877'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_get_fd' mangled-name='rte_pmu_counter_get_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_get_fd@@DPDK_PMU_1'>
      <parameter type-id='ca424afb'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_ack' mangled-name='rte_pmu_counter_ack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_ack@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <class-decl name='rte_pmu_counter' is-struct='yes' visibility='default' is-declaration-only='yes' id='f8db6ac4'/>
  </abi-instr>
  <abi-instr address-size='64' path='open.c' language='LANG_C11'>
    <enum-decl name='rte_pmu_notify' id='d4a12cf0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RTE_PMU_NOTIFY_NONE' value='0'/>
      <enumerator name='RTE_PMU_NOTIFY_SIGNAL' value='1'/>
      <enumerator name='RTE_PMU_NOTIFY_FD' value='2'/>
      <enumerator name='RTE_PMU_NOTIFY_EBB' value='3'/>
    </enum-decl>
    <enum-decl name='rte_pmu_target' id='0347977c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RTE_PMU_TARGET_SELF' value='0'/>
      <enumerator name='RTE_PMU_TARGET_THREAD' value='1'/>
      <enumerator name='RTE_PMU_TARGET_PROCESS' value='2'/>
      <enumerator name='RTE_PMU_TARGET_CPU' value='3'/>
      <enumerator name='RTE_PMU_TARGET_SOCKET' value='4'/>
    </enum-decl>
    <class-decl name='rte_pmu_counter_conf' size-in-bits='576' is-struct='yes' visibility='default' id='8e502f5b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='target' type-id='0347977c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='notify' type-id='d4a12cf0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='signal' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='callback' type-id='e63b2f7d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='arg' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='reserved' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rte_pmu_event' size-in-bits='640' is-struct='yes' visibility='default' id='b69b2908'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pmu' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='scale' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='config' type-id='85c64d26' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='rte_pmu_overflow_cb' type-id='31f221c1' id='e63b2f7d'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <qualified-type-def type-id='8e502f5b' const='yes' id='3f45a6c2'/>
    <pointer-type-def type-id='3f45a6c2' size-in-bits='64' id='82a5bf38'/>
    <qualified-type-def type-id='b69b2908' const='yes' id='61b900af'/>
    <pointer-type-def type-id='61b900af' size-in-bits='64' id='5b3bd15f'/>
    <pointer-type-def type-id='7358bbe2' size-in-bits='64' id='5caf9bd8'/>
    <pointer-type-def type-id='2229277d' size-in-bits='64' id='31f221c1'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='rte_pmu_counter_open' mangled-name='rte_pmu_counter_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_open@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='82a5bf38'/>
      <parameter type-id='5caf9bd8'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_close' mangled-name='rte_pmu_counter_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_close@@DPDK_PMU_1'>
      <parameter type-id='7358bbe2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_get_event' mangled-name='rte_pmu_counter_get_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_get_event@@DPDK_PMU_1'>
      <parameter type-id='ca424afb'/>
      <return type-id='5b3bd15f'/>
    </function-decl>
    <function-type size-in-bits='64' id='2229277d'>
      <parameter type-id='7358bbe2'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='list.c' language='LANG_C11'>
    <typedef-decl name='rte_pmu_event_list_cb' type-id='ac0805b4' id='db070a20'/>
    <pointer-type-def type-id='8724a462' size-in-bits='64' id='ac0805b4'/>
    <function-decl name='rte_pmu_event_list' mangled-name='rte_pmu_event_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_event_list@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='db070a20'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='8724a462'>
      <parameter type-id='5b3bd15f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='metric.c' language='LANG_C11'>
    <class-decl name='rte_pmu_metric' size-in-bits='320' is-struct='yes' visibility='default' id='73ed4244'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='set' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='formula' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='is_share' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rte_pmu_metric_set' size-in-bits='192' is-struct='yes' visibility='default' id='a7895ea7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='events' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='rte_pmu_metric_cb' type-id='cd83a53a' id='4c29905b'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='73ed4244' const='yes' id='b8896cb1'/>
    <pointer-type-def type-id='b8896cb1' size-in-bits='64' id='1b55f801'/>
    <qualified-type-def type-id='a7895ea7' const='yes' id='3f26c9ea'/>
    <pointer-type-def type-id='3f26c9ea' size-in-bits='64' id='2a0f9940'/>
    <pointer-type-def type-id='2202e2f8' size-in-bits='64' id='cd83a53a'/>
    <function-decl name='rte_pmu_metric_set_get' mangled-name='rte_pmu_metric_set_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_metric_set_get@@DPDK_PMU_1'>
      <parameter type-id='f0981eec'/>
      <return type-id='2a0f9940'/>
    </function-decl>
    <function-decl name='rte_pmu_metric_compute' mangled-name='rte_pmu_metric_compute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_metric_compute@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='f0981eec'/>
      <parameter type-id='4c29905b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='2202e2f8'>
      <parameter type-id='1b55f801'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='model.c' language='LANG_C11'>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <function-decl name='rte_pmu_metric_get_model' mangled-name='rte_pmu_metric_get_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_metric_get_model@@DPDK_PMU_1'>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='resolve.c' language='LANG_C11'>
    <pointer-type-def type-id='b69b2908' size-in-bits='64' id='61cf6b8e'/>
    <pointer-type-def type-id='61cf6b8e' size-in-bits='64' id='9d86732c'/>
    <function-decl name='rte_pmu_event_resolve' mangled-name='rte_pmu_event_resolve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_event_resolve@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='9d86732c'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_event_free' mangled-name='rte_pmu_event_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_event_free@@DPDK_PMU_1'>
      <parameter type-id='61cf6b8e'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='events.c' language='LANG_C11'>
    <function-decl name='rte_pmu_add_event' mangled-name='rte_pmu_lib_add_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_lib_add_event@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_add_events' mangled-name='rte_pmu_add_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_add_events@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lcore.c' language='LANG_C11'>
    <class-decl name='__rte_pmu_result' size-in-bits='128' is-struct='yes' visibility='default' id='9e7effcb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='error' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__rte_pmu_slot' size-in-bits='256' is-struct='yes' visibility='default' id='21592ab6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lock' type-id='31ef5980' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pmc' type-id='e475ab95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='uintptr_t' type-id='f0981eeb' id='e475ab95'/>
    <qualified-type-def type-id='21592ab6' const='yes' id='5373fce3'/>
    <pointer-type-def type-id='5373fce3' size-in-bits='64' id='2896f06b'/>
    <qualified-type-def type-id='430e0681' const='yes' id='d9b130aa'/>
    <pointer-type-def type-id='d9b130aa' size-in-bits='64' id='31ef5980'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <qualified-type-def type-id='8f92235e' volatile='yes' id='430e0681'/>
    <function-decl name='__rte_pmu_read_slow' mangled-name='__rte_pmu_read_slow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='__rte_pmu_read_slow@@DPDK_PMU_1'>
      <parameter type-id='f0981eec'/>
      <return type-id='9e7effcb'/>
    </function-decl>
    <function-decl name='rte_pmu_read_group' mangled-name='rte_pmu_read_group' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_read_group@@DPDK_PMU_1'>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='f0981eec'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_lcore_enable' mangled-name='rte_pmu_lcore_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_lcore_enable@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <var-decl name='__rte_pmu_slots' type-id='2896f06b' mangled-name='__rte_pmu_slots' visibility='default' elf-symbol-id='__rte_pmu_slots@@DPDK_PMU_1'/>
  </abi-instr>
  <abi-instr address-size='64' path='try.c' language='LANG_C11'>
    <enum-decl name='rte_pmu_path' id='105449b2'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RTE_PMU_PATH_NONE' value='0'/>
      <enumerator name='RTE_PMU_PATH_DIRECT' value='1'/>
      <enumerator name='RTE_PMU_PATH_PAGE' value='2'/>
      <enumerator name='RTE_PMU_PATH_SYSCALL' value='3'/>
    </enum-decl>
    <class-decl name='rte_pmu_trial' size-in-bits='320' is-struct='yes' visibility='default' id='f563edac'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pmu' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='note' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='status' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='path' type-id='105449b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cost_ns' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='rte_pmu_trial_cb' type-id='8ca05a68' id='988f2ac5'/>
    <qualified-type-def type-id='f563edac' const='yes' id='e896d323'/>
    <pointer-type-def type-id='e896d323' size-in-bits='64' id='2e6e372b'/>
    <pointer-type-def type-id='b609e7c6' size-in-bits='64' id='8ca05a68'/>
    <function-decl name='rte_pmu_event_try' mangled-name='rte_pmu_event_try' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_event_try@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='988f2ac5'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_counter_count_avail' mangled-name='rte_pmu_counter_count_avail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_counter_count_avail@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='b609e7c6'>
      <parameter type-id='2e6e372b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='library.c' language='LANG_C11'>
    <function-decl name='rte_pmu_init' mangled-name='rte_pmu_lib_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_lib_init@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_fini' mangled-name='rte_pmu_lib_fini' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_lib_fini@@DPDK_PMU_1'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dump.c' language='LANG_C11'>
    <function-decl name='rte_pmu_dump' mangled-name='rte_pmu_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_dump@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='snapshot.c' language='LANG_C11'>
    <class-decl name='rte_pmu_figure' size-in-bits='704' is-struct='yes' visibility='default' id='e443b650'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='scale' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='total' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='idle_total' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='overhead' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='per_item' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='self' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='is_estimate' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rte_pmu_region_stats' size-in-bits='704' is-struct='yes' visibility='default' id='724b71b0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='lcore' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='idle_calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='items' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='unread_calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='preempted_calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='elapsed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='mistakes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='is_stale' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='nb_figures' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='figures' type-id='f8944b04' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='e443b650' const='yes' id='5554e6f9'/>
    <pointer-type-def type-id='5554e6f9' size-in-bits='64' id='27a75e29'/>
    <qualified-type-def type-id='27a75e29' const='yes' id='70267b46'/>
    <pointer-type-def type-id='70267b46' size-in-bits='64' id='f8944b04'/>
    <qualified-type-def type-id='724b71b0' const='yes' id='7a8d87cd'/>
    <pointer-type-def type-id='7a8d87cd' size-in-bits='64' id='d3ccf0a5'/>
    <qualified-type-def type-id='90c684d4' const='yes' id='3e2fec3d'/>
    <pointer-type-def type-id='3e2fec3d' size-in-bits='64' id='fc70a835'/>
    <pointer-type-def type-id='90c684d4' size-in-bits='64' id='4ab06d92'/>
    <pointer-type-def type-id='4ab06d92' size-in-bits='64' id='4bbcb8a8'/>
    <function-decl name='rte_pmu_snapshot_free' mangled-name='rte_pmu_snapshot_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_snapshot_free@@DPDK_PMU_1'>
      <parameter type-id='4ab06d92'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rte_pmu_snapshot_take' mangled-name='rte_pmu_snapshot_take' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_snapshot_take@@DPDK_PMU_1'>
      <parameter type-id='4bbcb8a8'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_snapshot_get' mangled-name='rte_pmu_snapshot_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_snapshot_get@@DPDK_PMU_1'>
      <parameter type-id='fc70a835'/>
      <parameter type-id='f0981eec'/>
      <return type-id='d3ccf0a5'/>
    </function-decl>
    <function-decl name='rte_pmu_figure_percentile' mangled-name='rte_pmu_figure_percentile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_figure_percentile@@DPDK_PMU_1'>
      <parameter type-id='27a75e29'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='rte_pmu_region_bursts' mangled-name='rte_pmu_region_bursts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_bursts@@DPDK_PMU_1'>
      <parameter type-id='d3ccf0a5'/>
      <parameter type-id='f0981eec'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='rte_pmu_region_reset' mangled-name='rte_pmu_region_reset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_reset@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='rte_pmu_snapshot' is-struct='yes' visibility='default' is-declaration-only='yes' id='90c684d4'/>
  </abi-instr>
  <abi-instr address-size='64' path='record.c' language='LANG_C11'>
    <typedef-decl name='rte_pmu_record_source_cb' type-id='87b0e308' id='4507895c'/>
    <pointer-type-def type-id='f9f79996' size-in-bits='64' id='87b0e308'/>
    <function-decl name='rte_pmu_record_stop' mangled-name='rte_pmu_record_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_record_stop@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_record_start' mangled-name='rte_pmu_record_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_record_start@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f0981eec'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_record_add_source' mangled-name='rte_pmu_record_add_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_record_add_source@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4507895c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='f9f79996'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='26a90f95'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='sampler.c' language='LANG_C11'>
    <function-decl name='rte_pmu_sample_start' mangled-name='rte_pmu_sample_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_sample_start@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_sample_stop' mangled-name='rte_pmu_sample_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_sample_stop@@DPDK_PMU_1'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rte_pmu_sample_try' mangled-name='rte_pmu_sample_try' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_sample_try@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='fast.c' language='LANG_C11'>
    <function-decl name='rte_pmu_region_begin' mangled-name='rte_pmu_region_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_begin@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rte_pmu_region_end' mangled-name='rte_pmu_region_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_end@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eec'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rte_pmu_region_lap' mangled-name='rte_pmu_region_lap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_lap@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eec'/>
      <parameter type-id='f0981eec'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='rte_pmu_region_split' mangled-name='rte_pmu_region_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_split@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eec'/>
      <parameter type-id='f0981eec'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='names.c' language='LANG_C11'>
    <function-decl name='rte_pmu_region_register' mangled-name='rte_pmu_region_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_register@@DPDK_PMU_1'>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_region_register_span' mangled-name='rte_pmu_region_register_span' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_register_span@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rte_pmu_region_set_sparse' mangled-name='rte_pmu_region_set_sparse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_region_set_sparse@@DPDK_PMU_1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f0981eec'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='hook.c' language='LANG_C11'>
    <function-decl name='__rte_pmu_trace_read' mangled-name='__rte_pmu_trace_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='__rte_pmu_trace_read@@DPDK_PMU_1'>
      <parameter type-id='f0981eec'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='__rte_pmu_trace_group' mangled-name='__rte_pmu_trace_group' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='__rte_pmu_trace_group@@DPDK_PMU_1'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='points.c' language='LANG_C11'>
    <typedef-decl name='rte_trace_point_t' type-id='9c313c2d' id='d2dae1c9'/>
    <var-decl name='__rte_pmu_point_read' type-id='d2dae1c9' mangled-name='__rte_pmu_point_read' visibility='default' elf-symbol-id='__rte_pmu_point_read@@DPDK_PMU_1'/>
  </abi-instr>
</abi-corpus>
