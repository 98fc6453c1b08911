/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * From the folder that a user names to one core's event files. Both Intel's perfmon and Linux's
 * pmu-events have a mapfile.csv, which gives each CPU a file (Intel) or a folder of files (Linux).
 */

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/vendor.h"

#define MAP "mapfile.csv"
#define MAP_MAX_BYTES (128u << 10)
#define MAP_MAX_HEIGHT 3 /* Intel's files are in CPU/events/, and Arm's in VENDOR/CPU/. */

enum column {
	ID,
	VERSION,
	PATH,
	TYPE,
	ROLE = 6,
	COLUMNS
};

/* clang-format off */
static const struct {
	const char *core;
	const char *role; /* In Intel's map. */
	const char *files; /* The end of its file's name. */
} hybrid_cores[] = {
	{ "cpu_core", "Core", "cove_core.json" },
	{ "cpu_atom", "Atom", "mont_core.json" },
	{ "cpu_lowpower", "LowPower_Atom", "mont_core.json" },
};
/* clang-format on */

struct search {
	char named[PATH_MAX]; /* With no links. */
	char base[PATH_MAX]; /* The map's folder. */
	const struct pmu_cpu *cpu;
	const char *role;
	const char *files;
	char own[PATH_MAX]; /* What the map gives this core, or "". */
	bool listed; /* The map gives some CPU something within what was named. */
	unsigned int rows;
};

static bool
is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool
is_within(const char *path, const char *folder)
{
	size_t len = strlen(folder);

	return strncmp(path, folder, len) == 0 && (path[len] == '/' || path[len] == '\0');
}

static bool
overlaps(const char *a, const char *b)
{
	return is_within(a, b) || is_within(b, a);
}

static bool
has_map(const char *folder)
{
	char path[PATH_MAX + sizeof(MAP)];

	snprintf(path, sizeof(path), "%s/" MAP, folder);
	return access(path, F_OK) == 0;
}

/* Below a folder on the way to Linux's tools/perf/pmu-events/arch/ARCH, or else at or above it. */
static bool
find_map(struct search *search)
{
	const char *way = search->cpu->maker == PMU_MAKER_ARM ?
				  "/tools/perf/pmu-events/arch/arm64" :
				  "/tools/perf/pmu-events/arch/x86";
	char *slash;

	for (; way != NULL; way = strchr(way + 1, '/')) {
		snprintf(search->base, sizeof(search->base), "%s%s", search->named, way);
		if (has_map(search->base))
			return true;
	}
	rte_strscpy(search->base, search->named, sizeof(search->base));
	for (int height = 0; !has_map(search->base); height++) {
		slash = strrchr(search->base, '/');
		if (height == MAP_MAX_HEIGHT || slash == NULL)
			return false;
		*slash = '\0';
	}
	return true;
}

/* Without the blanks and quotes that an editor or a spreadsheet may have put round it. */
static const char *
take_field(char **line)
{
	char *field = strsep(line, ",");
	size_t len;

	if (field == NULL)
		return "";
	field += strspn(field, " \t\"");
	for (len = strlen(field); len > 0 && strchr(" \t\r\"", field[len - 1]) != NULL; len--)
		field[len - 1] = '\0';
	return field;
}

/* Returns 0, -ENOMEM, or -EINVAL for a row that is damaged. */
static int
take_row(struct search *search, char *line)
{
	const char *fields[COLUMNS];
	char path[PATH_MAX];
	bool hybrid;
	int ret;

	for (int i = 0; i < COLUMNS; i++)
		fields[i] = take_field(&line);
	if (fields[ID][0] == '#' || (fields[ID][0] == '\0' && fields[PATH][0] == '\0'))
		return 0;
	if (fields[ID][0] == '\0' || fields[PATH][0] == '\0' || fields[TYPE][0] == '\0')
		return -EINVAL;
	hybrid = pmu_name_equal(fields[TYPE], "hybridcore");
	if (!hybrid && !pmu_name_equal(fields[TYPE], "core"))
		return 0;
	search->rows++;
	snprintf(path, sizeof(path), "%s/%s", search->base,
		 fields[PATH] + (fields[PATH][0] == '/'));
	search->listed |= overlaps(path, search->named);
	if (search->own[0] != '\0' || search->cpu->id[0] == '\0' ||
	    (hybrid && (search->role == NULL || !pmu_name_equal(fields[ROLE], search->role))))
		return 0;
	ret = pmu_cpu_matches(fields[ID], search->cpu->id);
	if (ret > 0)
		strcpy(search->own, path);
	return RTE_MIN(ret, 0);
}

static int
read_map(struct search *search)
{
	char path[PATH_MAX + sizeof(MAP)], *text, *rest;
	size_t room = MAP_MAX_BYTES, len;
	unsigned int line = 0;
	const char *ends;
	int ret;

	snprintf(path, sizeof(path), "%s/" MAP, search->base);
	ret = pmu_vendor_file_read(path, &room, "a map may have 128 KiB", &text, &len);
	if (ret < 0)
		return ret;
	ends = strchr(text, '\n') != NULL ? "\n" : "\r";
	for (rest = text; ret == 0 && rest != NULL; line++)
		ret = take_row(search, strsep(&rest, ends));
	free(text);
	if (ret == -ENOMEM)
		return pmu_fail_nomem();
	if (ret < 0)
		return pmu_fail(-EIO,
				"%s is damaged at line %u: expected a pattern of CPU ids, a "
				"version, a path and a type, parted by commas.",
				path, line);
	return search->rows > 0 ? 0 : pmu_fail(-EIO, "%s is damaged: it names no core.", path);
}

/* Keep the files whose names have a word, or those whose names lack it. */
static void
keep_files(glob_t *files, const char *word, bool with_word)
{
	for (size_t i = files->gl_pathc; i-- > 0;) {
		char *path = files->gl_pathv[i];

		if ((strstr(strrchr(path, '/'), word) != NULL) == with_word)
			continue;
		memmove(&files->gl_pathv[i], &files->gl_pathv[i + 1],
			(files->gl_pathc-- - i) * sizeof(*files->gl_pathv));
		free(path);
	}
}

static bool
is_intels(const char *file)
{
	return strstr(strrchr(file, '/'), "_core.json") != NULL;
}

/* The event files that a path stands for: itself, Intel's one for this core, or all of Linux's. */
static int
files_of(const struct search *search, const char *path, struct pmu_folder_choice *choice)
{
	glob_t *files = &choice->files;
	int ret =
		pmu_vendor_file_find(files, path, is_folder(path) ? "/{,events/}*_core.json" : "");
	bool found = files->gl_pathc > 0;

	if (found && !choice->by_map && search->files != NULL && is_intels(files->gl_pathv[0]))
		keep_files(files, search->files, true);
	if (ret == 0 && files->gl_pathc > 1)
		return pmu_fail(-EIO,
				"%s has several cores' event files, and no " MAP " tells which is "
				"this one's. Name the file, or the whole repository.",
				path);
	if (ret == 0 && !found) {
		ret = pmu_vendor_file_find(files, path, "/*.json");
		keep_files(files, "metric", false);
		keep_files(files, "uncore", false);
	}
	if (ret == 0 && files->gl_pathc == 0)
		return access(path, R_OK) < 0 ?
			       pmu_file_unreadable(path, errno) :
			       pmu_fail(-EIO,
					"%s has no " MAP " for this architecture, and no event "
					"files for this core.",
					path);
	return ret;
}

/* With no map, only a name can show that files are another model's. */
static int
check_name(const struct search *search, const char *file)
{
	const struct pmu_known_cpu *own = search->cpu->known, *named;
	char path[PATH_MAX];
	bool intel = is_intels(file);

	rte_strscpy(path, file, sizeof(path));
	named = pmu_cpu_of_files(basename(intel ? path : dirname(path)));
	if (own != NULL && named != NULL && strcmp(own->files, named->files) == 0)
		return 0;
	if (own != NULL && (named != NULL || intel))
		return pmu_fail(-EIO,
				"%s is for another CPU: this one's event files are called %s.",
				file, own->files);
	if (named != NULL && search->cpu->id[0] != '\0')
		return pmu_fail(-EIO, "%s is for another CPU than this one, which is %s.", file,
				search->cpu->id);
	return 0;
}

static int
choose_by_map(const struct search *search, struct pmu_folder_choice *choice)
{
	bool whole = is_within(search->base, search->named);

	if (search->cpu->id[0] == '\0')
		return pmu_fail(-EIO,
				"%s has many CPUs' event files. Name one CPU's folder, or set "
				"RTE_PMU_CPUID to that machine's id, such as GenuineIntel-6-8F-8.",
				search->named);
	if (!whole && (search->own[0] == '\0' || !overlaps(search->own, search->named)))
		return pmu_fail(-EIO, "%s is for another CPU or core: %s/" MAP " gives %s %s.",
				search->named, search->base, search->cpu->id,
				search->own[0] != '\0' ? search->own : "no files");
	choice->by_map = true;
	return search->own[0] != '\0' ? files_of(search, search->own, choice) : 0;
}

static int
choose(struct search *search, struct pmu_folder_choice *choice)
{
	int ret;

	if (find_map(search)) {
		ret = read_map(search);
		if (ret < 0)
			return ret;
		if (is_within(search->base, search->named) ||
		    (search->listed && search->cpu->id[0] != '\0'))
			return choose_by_map(search, choice);
	}
	ret = files_of(search, search->named, choice);
	return ret < 0 ? ret : check_name(search, choice->files.gl_pathv[0]);
}

int
pmu_folder_choose(const char *named, const char *core, const struct pmu_cpu *cpu,
		  struct pmu_folder_choice *choice)
{
	struct search *search = calloc(1, sizeof(*search));
	int ret;

	*choice = (struct pmu_folder_choice){ 0 };
	if (search == NULL)
		return pmu_fail_nomem();
	search->cpu = cpu;
	for (size_t i = 0; i < RTE_DIM(hybrid_cores); i++) {
		if (strcmp(core, hybrid_cores[i].core) == 0) {
			search->role = hybrid_cores[i].role;
			search->files = hybrid_cores[i].files;
		}
	}
	if (realpath(named, search->named) == NULL) {
		ret = pmu_file_unreadable(named, errno);
	} else {
		char *last = strrchr(search->named, '/');

		if (strcmp(last + 1, MAP) == 0)
			*last = '\0';
		ret = choose(search, choice);
	}
	free(search);
	return ret;
}
