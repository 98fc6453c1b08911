/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwfl.h>

#include "model/summary.h"
#include "model/symbols.h"

struct module {
	const char *path;
	const char *build_id;
	json_int_t start, end, bias;
	bool tried;
	Dwfl *session;
	Dwfl_Module *symbols;
};

static const Dwfl_Callbacks callbacks = {
	.find_elf = dwfl_build_id_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo,
};

static bool
has_build_id(Dwfl_Module *symbols, const char *hex)
{
	const unsigned char *bytes;
	GElf_Addr address;
	int len = dwfl_module_build_id(symbols, &bytes, &address);
	bool same = strlen(hex) == 2 * (size_t)RTE_MAX(len, 0);

	for (int i = 0; same && i < len; i++, hex += 2) {
		char pair[3];

		snprintf(pair, sizeof(pair), "%02x", bytes[i]);
		same = strncmp(pair, hex, 2) == 0;
	}
	return same;
}

/* Takes the path over. *found tells whether there was such a file at all. */
static bool
try_file(struct module *module, char *path, bool *found)
{
	struct stat status;
	/* The path is a recording's, and merely opening a device can act on it. */
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ?
			 open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) :
			 -1;

	if (fd >= 0) {
		*found = true;
		module->session = cli_need(dwfl_begin(&callbacks));
		module->symbols =
			dwfl_report_elf(module->session, path, path, fd, module->bias, true);
		fd = module->symbols != NULL ? -1 : fd;
		dwfl_report_end(module->session, NULL, NULL);
		if (module->symbols == NULL || !has_build_id(module->symbols, module->build_id)) {
			dwfl_end(module->session);
			module->session = NULL;
			module->symbols = NULL;
		}
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return module->symbols != NULL;
}

static void
module_load(struct run *run, struct module *module)
{
	const char *name = basename(module->path), *id = module->build_id;
	bool found = false;

	module->tried = true;
	/* The kernel's vDSO has no file. */
	if (name == module->path)
		return;
	if ((run->symbols != NULL &&
	     (try_file(module, cli_format("%s/%s", run->symbols, name), &found) ||
	      try_file(module, cli_format("%s/%s", run->symbols, module->path), &found))) ||
	    try_file(module, cli_format("%s", module->path), &found) ||
	    (run->folder != NULL &&
	     try_file(module, cli_format("%s/%s", run->folder, name), &found)) ||
	    (strlen(id) > 2 && strchr(id, '/') == NULL &&
	     try_file(module, cli_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
		      &found)))
		return;
	run_warn(run,
		 "%s %s, so its functions have no names. Put a copy with build id %s in the run's "
		 "folder, or name a folder with --symbols.",
		 module->path,
		 found ? "is not the build that was sampled" : "is not on this machine",
		 id[0] != '\0' ? id : "(none)");
}

static json_t *
name_address(struct run *run, struct module *modules, size_t count, uint64_t address)
{
	struct module *module = modules + count;
	const char *function = NULL;
	GElf_Off offset;
	GElf_Sym symbol;

	/* The latest is first, in case one was unloaded and another took its place. */
	while (module > modules &&
	       (address < (uint64_t)module[-1].start || address >= (uint64_t)module[-1].end))
		module--;
	if (module-- == modules)
		return json_pack("{ss ss}", "function", address >> 63 ? "[kernel]" : "[unknown]",
				 "module", "");
	if (!module->tried)
		module_load(run, module);
	if (module->symbols != NULL)
		function = dwfl_module_addrinfo(module->symbols, address, &offset, &symbol, NULL,
						NULL, NULL);
	/* In a stripped file the nearest symbol is some other function's. */
	if (function != NULL && offset >= symbol.st_size)
		function = NULL;
	return json_pack("{so ss}", "function",
			 cli_json_string(function != NULL ? function : "[unknown]"), "module",
			 basename(module->path));
}

static int
by_samples(const void *a, const void *b)
{
	json_t *const *x = a, *const *y = b;
	json_int_t first = get_integer(*x, "samples"), second = get_integer(*y, "samples");

	if (first != second)
		return first > second ? -1 : 1;
	return strcmp(get_text(*x, "function"), get_text(*y, "function"));
}

void
symbols_sort(json_t *functions)
{
	size_t count = json_array_size(functions);
	json_t **all = cli_need(calloc(count + 1, sizeof(void *)));

	for (size_t i = 0; i < count; i++)
		all[i] = json_incref(json_array_get(functions, i));
	qsort(all, count, sizeof(void *), by_samples);
	for (size_t i = 0; i < count; i++)
		json_array_set_new(functions, i, all[i]);
	free(all);
}

/* The names are kept by address, since lcores run the same code and a look-up is slow. */
static void
add_lcore(struct run *run, const struct lcore *lcore, struct module *modules, json_t *names,
	  json_t *out)
{
	json_t *by_name = cli_need(json_object()), *rows = cli_need(json_array()), *count, *row;
	size_t nb_modules = json_object_size(lcore->process->modules), i;
	const char *address;
	double total = 0;

	json_object_foreach(lcore->samples, address, count) {
		json_t *name = json_object_get(names, address);
		uint64_t sum;
		char *key;

		if (name == NULL)
			json_object_set_new(
				names, address,
				name = cli_need(name_address(run, modules, nb_modules,
							     strtoull(address, NULL, 16))));
		key = cli_need(json_dumps(name, JSON_COMPACT));
		row = json_object_get(by_name, key);
		if (row == NULL) {
			row = summary_place(lcore);
			json_object_update(row, name);
			json_object_set(by_name, key, row);
			json_array_append_new(rows, row);
		}
		free(key);
		sum = (uint64_t)get_integer(row, "samples") + json_integer_value(count);
		json_object_set_new(row, "samples",
				    json_integer((json_int_t)RTE_MIN(sum, (uint64_t)INT64_MAX)));
		total += (double)json_integer_value(count);
	}
	symbols_sort(rows);
	json_array_foreach(rows, i, row)
		json_object_set_new(row, "share",
				    json_real(get_number(row, "samples") / RTE_MAX(total, 1.0)));
	json_array_extend(out, rows);
	json_decref(rows);
	json_decref(by_name);
}

json_t *
symbols_functions(struct run *run)
{
	json_t *out = cli_need(json_array());

	for (size_t p = 0; p < run->processes.count; p++) {
		const struct process *process = run->processes.at[p];
		struct module *modules =
			cli_need(calloc(json_object_size(process->modules) + 1, sizeof(*modules)));
		json_t *names = cli_need(json_object()), *line;
		struct module *module = modules;
		const char *key;

		json_object_foreach(process->modules, key, line) {
			*module = (struct module){ .path = "", .build_id = "" };
			json_unpack(line, "{ss ss s?I s?I s?I}", "path", &module->path, "build_id",
				    &module->build_id, "start", &module->start, "end", &module->end,
				    "bias", &module->bias);
			module++;
		}
		for (size_t l = 0; l < process->lcores.count; l++)
			add_lcore(run, process->lcores.at[l], modules, names, out);
		while (module-- > modules)
			dwfl_end(module->session);
		json_decref(names);
		free(modules);
	}
	return out;
}
