<abi-corpus version='2.1' soname='libdpdk_pmu_graph.so.1'>
  <elf-function-symbols>
    <elf-symbol name='rte_pmu_graph_attach' version='DPDK_PMU_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='graph.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <function-decl name='rte_pmu_graph_attach' mangled-name='rte_pmu_graph_attach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rte_pmu_graph_attach@@DPDK_PMU_1'>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
