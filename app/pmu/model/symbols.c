/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwfl.h>

#include "model/entries.h"
#include "model/symbols.h"

/* A module's file on this machine. */
struct object {
	const struct module *module;
	bool tried;
	Dwfl *session;
	Dwfl_Module *symbols;
};

struct function {
	char *name;
	const char *module;
	uint64_t samples;
	unsigned int nb_lcores;
	size_t arrival;
};

struct functions {
	TABLE(struct function) all;
	double samples;
};

struct named {
	uint64_t address;
	const char *function, *module;
};

/* One process's objects. Names are kept, since lcores run the same code and a look-up is slow. */
struct namer {
	struct run *run;
	struct object *objects;
	size_t nb_objects;
	TABLE(struct named) names;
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
try_file(struct object *object, char *path, bool *found)
{
	struct stat status;
	/* The path is a recording's, and merely opening a device can act on it. */
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ?
			 open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) :
			 -1;

	if (fd >= 0) {
		*found = true;
		object->session = cli_need(dwfl_begin(&callbacks));
		object->symbols = dwfl_report_elf(object->session, path, path, fd,
						  object->module->bias, true);
		fd = object->symbols != NULL ? -1 : fd;
		dwfl_report_end(object->session, NULL, NULL);
		if (object->symbols == NULL ||
		    !has_build_id(object->symbols, object->module->build_id)) {
			dwfl_end(object->session);
			object->session = NULL;
			object->symbols = NULL;
		}
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return object->symbols != NULL;
}

static void
object_load(struct run *run, struct object *object)
{
	const struct module *module = object->module;
	const char *name = basename(module->path), *id = module->build_id;
	bool found = false;
	char *where;

	object->tried = true;
	/* The kernel's vDSO has no file. */
	if (name == module->path)
		return;
	if ((run->symbols != NULL &&
	     (try_file(object, cli_format("%s/%s", run->symbols, name), &found) ||
	      try_file(object, cli_format("%s/%s", run->symbols, module->path), &found))) ||
	    try_file(object, cli_format("%s", module->path), &found) ||
	    (run->folder != NULL &&
	     try_file(object, cli_format("%s/%s", run->folder, name), &found)) ||
	    (strlen(id) > 2 && strchr(id, '/') == NULL &&
	     try_file(object, cli_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2),
		      &found)))
		return;
	where = cli_format(" (id %s)", id[0] != '\0' ? id : "none");
	RUN_WARN(run, found ? "module-rebuilt" : "module-missing",
		 "{|Each of }{names} {detail}, so its functions have no names. Put a copy of the "
		 "same build{where} in "
		 "the run's folder, or name a folder with --symbols.",
		 found ? "is not the build that was sampled" : "is not on this machine",
		 .name = module->path, .where = where);
	free(where);
}

static void
name_address(struct namer *namer, struct named *named)
{
	struct object *object = namer->objects + namer->nb_objects;
	uint64_t address = named->address;
	const char *function = NULL;
	GElf_Off offset;
	GElf_Sym symbol;

	/* The latest is first, in case one was unloaded and another took its place. */
	while (object > namer->objects &&
	       (address < object[-1].module->start || address >= object[-1].module->end))
		object--;
	if (object-- == namer->objects) {
		*named = (struct named){ address, address >> 63 ? "[kernel]" : "[unknown]", "" };
		return;
	}
	if (!object->tried)
		object_load(namer->run, object);
	if (object->symbols != NULL)
		function = dwfl_module_addrinfo(object->symbols, address, &offset, &symbol, NULL,
						NULL, NULL);
	/* In a stripped file the nearest symbol is some other function's. */
	named->function = function != NULL && offset < symbol.st_size ? function : "[unknown]";
	named->module = basename(object->module->path);
}

static int
by_address(const void *a, const void *b)
{
	return COMPARE(((const struct named *)a)->address, ((const struct named *)b)->address);
}

static int
by_name(const void *a, const void *b)
{
	const struct function *x = a, *y = b;

	return strcmp(x->name, y->name) ?: strcmp(x->module, y->module);
}

static int
by_samples(const void *a, const void *b)
{
	const struct function *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->samples != y->samples)
		return COMPARE(y->samples, x->samples);
	return strcmp(x->name, y->name) ?: COMPARE(x->arrival, y->arrival);
}

static struct function *
add_samples(struct functions *functions, const char *name, const char *module, uint64_t samples)
{
	struct function wanted = { cli_format("%s", name), module,
				   .arrival = functions->all.count };
	struct function *function = TABLE_GET(functions->all, &wanted, by_name);

	if (function->name != wanted.name)
		free(wanted.name);
	function->samples += samples;
	functions->samples += (double)samples;
	return function;
}

/* Append them to a list, and clear them. One lcore's go into the totals too, which have no lcore.
 */
static void
put_functions(struct functions *functions, const struct lcore *lcore, struct functions *totals,
	      json_t *list)
{
	if (functions->all.count > 0)
		qsort(functions->all.at, functions->all.count, sizeof(void *), by_samples);
	for (size_t i = 0; i < functions->all.count; i++) {
		struct function *function = functions->all.at[i];
		json_t *entry = lcore != NULL ? summary_place(lcore) :
						json_pack("{si}", "lcores", function->nb_lcores);

		json_object_update_new(
			entry,
			json_pack("{so ss so sf}", "function", cli_json_string(function->name),
				  "module", function->module, "samples",
				  summary_count(function->samples), "share",
				  (double)function->samples / RTE_MAX(functions->samples, 1.0)));
		json_array_append_new(list, cli_need(entry));
		if (lcore != NULL)
			add_samples(totals, function->name, function->module, function->samples)
				->nb_lcores++;
		free(function->name);
	}
	TABLE_CLEAR(functions->all);
}

static void
add_lcore(struct namer *namer, const struct lcore *lcore, struct functions *totals, json_t *list)
{
	struct functions functions = { 0 };

	for (size_t i = 0; i < lcore->sampled.count; i++) {
		struct named wanted = { lcore->sampled.at[i]->address };
		struct named *named = TABLE_GET(namer->names, &wanted, by_address);

		if (named->function == NULL)
			name_address(namer, named);
		add_samples(&functions, named->function, named->module,
			    lcore->sampled.at[i]->samples);
	}
	put_functions(&functions, lcore, totals, list);
}

void
symbols_summarise(struct run *run, json_t *summary)
{
	json_t *each = cli_need(json_array()), *overall = cli_need(json_array());
	struct functions totals = { 0 };

	for (size_t p = 0; p < run->processes.count; p++) {
		const struct process *process = run->processes.at[p];
		size_t count = process->modules.count;
		struct namer namer = { run, cli_need(calloc(count + 1, sizeof(struct object))),
				       count };

		for (size_t i = 0; i < count; i++)
			namer.objects[i].module = process->modules.at[i];
		for (size_t l = 0; l < process->lcores.count; l++)
			add_lcore(&namer, process->lcores.at[l], &totals, each);
		for (size_t i = 0; i < count; i++)
			dwfl_end(namer.objects[i].session);
		TABLE_CLEAR(namer.names);
		free(namer.objects);
	}
	put_functions(&totals, NULL, NULL, overall);
	json_object_set_new(summary, "functions", each);
	json_object_set_new(summary, "function_totals", overall);
}
