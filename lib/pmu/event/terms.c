/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* PMU/TERMS/: a PMU's format fields and named events, packed into configuration words. */

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <rte_string_fns.h>

#include "base/error.h"
#include "event/event.h"

struct setting {
	const char *name;
	struct pmu_field field;
	uint64_t value;
	bool open; /* The event's file has "name=?", and the user has not given it. */
	bool by_user;
};

struct settings {
	const struct pmu_spec *spec;
	struct pmu_desc *pmu;
	struct setting all[3 * PMU_MAX_TERMS]; /* The user's, and those of up to two events. */
	unsigned int count;
};

bool
pmu_raw_code(const char *name, uint64_t *config)
{
	char hex[24];
	const char *end;

	if (pmu_name_fold(*name++) != 'r')
		return false;
	name += pmu_name_after(name, "0x") != NULL ? 2 : 0;
	if ((size_t)snprintf(hex, sizeof(hex), "0x%s", name) >= sizeof(hex))
		return false;
	end = pmu_parse_number(hex, config);
	return end != NULL && *end == '\0';
}

/* Look a field up. -ENOENT if the PMU has none of that name. */
static int
field_find(struct pmu_desc *pmu, const char *name, struct setting *setting)
{
	struct pmu_file file;
	int ret;

	for (unsigned int i = 0; i < RTE_DIM(pmu_config_words); i++) {
		if (pmu_name_equal(name, pmu_config_words[i])) {
			setting->name = pmu_config_words[i];
			setting->field = (struct pmu_field){ i, UINT64_MAX };
			return 0;
		}
	}
	ret = pmu_sysfs_find(pmu, PMU_FORMAT, name, &setting->name);
	if (ret < 0 || setting->name == NULL)
		return ret < 0 ? ret : -ENOENT;
	ret = pmu_sysfs_read(&file, pmu->name, "format/%s", setting->name);
	if (ret == 0 && !pmu_field_parse(file.text, &setting->field))
		ret = pmu_file_damaged(&file, "a bit field such as config:0-7");
	return ret == -ENOENT ? -EIO : ret;
}

/* What the user gives takes the place of what the named event has, in either order. */
static int
settings_put(struct settings *settings, const struct setting *setting)
{
	struct setting *old = settings->all;

	/* By bits and not by name: hv_24x7's core, chip and vcpu are one field. */
	while (old < settings->all + settings->count &&
	       (old->field.word != setting->field.word || old->field.mask != setting->field.mask))
		old++;
	if (old == settings->all + settings->count)
		settings->count++;
	else if (old->by_user && !setting->by_user)
		return 0;
	else if (old->by_user && old->value != setting->value)
		return pmu_fail(-EINVAL,
				"%s: the bits of %s are given twice, with different values.",
				settings->spec->text, old->name);
	*old = *setting;
	return 0;
}

/* Take in a term that sets a field. -ENOENT if it is no such term. */
static int
settings_add(struct settings *settings, const struct pmu_spec *from, const struct pmu_term *term)
{
	struct setting setting = { .value = 1, .by_user = from == settings->spec };
	int ret = field_find(settings->pmu, term->name, &setting);
	uint64_t scratch[4] = { 0 };
	const char *end;

	if (ret < 0)
		return ret;
	if (term->value != NULL && strcmp(term->value, "?") == 0) {
		setting.open = true;
	} else if (term->value != NULL) {
		end = pmu_parse_number(term->value, &setting.value);
		if (end == NULL || *end != '\0')
			return pmu_syntax_error(from->text, term->position,
						"expected a decimal or 0x number of up to 64 bits");
	}
	if (!pmu_field_pack(&setting.field, setting.value, scratch))
		return pmu_fail(-EINVAL,
				"%s: the value %#" PRIx64 " at position %u does not fit %s's field "
				"\"%s\", which has %d bits.",
				from->text, setting.value, term->position, settings->pmu->name,
				setting.name, __builtin_popcountll(setting.field.mask));
	return settings_put(settings, &setting);
}

static int
check_parameters(const struct settings *settings)
{
	char missing[256] = "";

	for (unsigned int i = 0; i < settings->count; i++) {
		size_t len = strlen(missing);

		if (settings->all[i].open)
			snprintf(missing + len, sizeof(missing) - len, ",%s=N",
				 settings->all[i].name);
	}
	if (missing[0] == '\0')
		return 0;
	return pmu_fail(-EINVAL, "%s: parameters are missing. Put %s among the terms of %s/.../.",
			settings->spec->text, missing + 1, settings->pmu->name);
}

/*
 * Where fields overlap, the narrower is the more specific, and goes in last. But a named event's
 * field gives way to bits that the user has set through a wider one.
 */
static void
settings_pack(const struct settings *settings, struct pmu_event *event)
{
	uint64_t users[4] = { 0 };

	for (int width = 64; width > 0; width--) {
		for (unsigned int i = 0; i < settings->count; i++) {
			const struct setting *setting = &settings->all[i];
			const struct pmu_field *field = &setting->field;

			if (__builtin_popcountll(field->mask) != width)
				continue;
			if (setting->by_user)
				pmu_field_pack(field, setting->value, users);
			if (setting->by_user || !(users[field->word] & field->mask))
				pmu_field_pack(field, setting->value, event->pub.config);
		}
	}
}

static int
read_scale(const char *pmu, const char *alias, struct pmu_event *event)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "events/%s.scale", alias);
	locale_t c_locale;
	char *end;

	if (ret < 0)
		return ret == -ENOENT ? 0 : ret;
	c_locale = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
	if (c_locale == (locale_t)0)
		return pmu_fail_nomem();
	event->pub.scale = strtod_l(file.text, &end, c_locale);
	freelocale(c_locale);
	if (*end != '\0' || !isfinite(event->pub.scale) || event->pub.scale <= 0)
		return pmu_file_damaged(&file, "a positive number");
	return 0;
}

static int
read_attributes(const char *pmu, const char *alias, struct pmu_event *event)
{
	struct pmu_file file;
	int ret = pmu_sysfs_read(&file, pmu, "events/%s.unit", alias);

	if (ret == 0 && rte_strscpy(event->unit, file.text, sizeof(event->unit)) < 0)
		ret = pmu_file_damaged(&file, "a short unit");
	if (ret < 0 && ret != -ENOENT)
		return ret;
	ret = pmu_sysfs_read(&file, pmu, "events/%s.snapshot", alias);
	if (ret == 0 && strcmp(file.text, "0") != 0)
		event->pub.flags |= RTE_PMU_EVENT_F_GAUGE;
	return ret < 0 && ret != -ENOENT ? ret : read_scale(pmu, alias, event);
}

static int
add_alias(struct settings *settings, const char *alias, struct pmu_event *event)
{
	struct pmu_file file;
	struct pmu_spec terms;
	int ret = pmu_sysfs_read(&file, settings->pmu->name, "events/%s", alias);

	if (ret < 0)
		return ret == -ENOENT ? -EIO : ret;
	ret = pmu_parse_terms(file.text, &terms);
	for (unsigned int i = 0; ret == 0 && i < terms.nb_terms; i++)
		ret = settings_add(settings, &terms, &terms.terms[i]);
	if (ret == -EINVAL || ret == -ENOENT)
		return pmu_file_damaged(&file, "terms that fit the PMU's format");
	if (ret < 0)
		return ret;
	rte_strscpy(event->name, alias, sizeof(event->name));
	return read_attributes(settings->pmu->name, alias, event);
}

/* A bare word that names an event: the PMU's own, a raw code or the vendor's. */
static int
add_word(struct settings *settings, const char *word, struct pmu_event *event)
{
	const char *alias;
	uint64_t code;
	int ret = pmu_sysfs_find(settings->pmu, PMU_EVENTS, word, &alias);

	/* A generic event has no fields, so cpu/cycles,cmask=1/ needs the PMU's cpu-cycles. */
	if (ret == 0 && alias == NULL && settings->spec->nb_terms > 1)
		ret = pmu_sysfs_find(settings->pmu, PMU_EVENTS, pmu_generic_synonym(word), &alias);
	if (ret < 0)
		return ret;
	if (alias != NULL)
		return add_alias(settings, alias, event);
	if (pmu_raw_code(word, &code)) {
		event->pub.config[0] = code;
		return 0;
	}
	return settings->pmu->core ? pmu_vendor_resolve(word, settings->pmu, event) : -ENOENT;
}

static int
unknown_term(const struct settings *settings, const struct pmu_term *term)
{
	struct pmu_nearest nearest = { .wanted = term->name };
	const struct pmu_dir *dir;

	for (int subdir = term->value != NULL ? PMU_FORMAT : PMU_EVENTS; subdir <= PMU_FORMAT;
	     subdir++)
		if (pmu_sysfs_list(settings->pmu, subdir, &dir) == 0)
			for (int i = 0; i < dir->count; i++)
				pmu_nearest_offer(&nearest, dir->entries[i]->d_name);
	return pmu_fail(-ENODEV, "%s: the PMU %s has no %s \"%s\".%s", settings->spec->text,
			settings->pmu->name, term->value != NULL ? "field" : "event or field",
			term->name, pmu_nearest_text(&nearest));
}

int
pmu_terms_resolve(const struct pmu_spec *spec, struct pmu_desc *pmu, struct pmu_event *event)
{
	struct settings settings = { .spec = spec, .pmu = pmu };
	int ret = pmu_event_set_pmu(event, pmu);
	bool named = false;

	for (unsigned int i = 0; ret == 0 && i < spec->nb_terms; i++) {
		const struct pmu_term *term = &spec->terms[i];

		ret = settings_add(&settings, spec, term);
		if (ret == -ENOENT && term->value == NULL) {
			ret = add_word(&settings, term->name, event);
			if (ret == 0 && named)
				return pmu_syntax_error(spec->text, term->position,
							"a second event");
			named = true;
		}
		if (ret == -ENOENT)
			ret = unknown_term(&settings, term);
	}
	if (ret < 0)
		return ret;
	settings_pack(&settings, event);
	return check_parameters(&settings);
}
