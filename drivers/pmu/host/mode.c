/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether the plugin is dormant and, if it is, whether a session has switched it on. */

#include <stdlib.h>
#include <string.h>

#include "base/atomic.h"
#include "base/dormant.h"
#include "base/text.h"
#include "parts.h"

static bool is_dormant;
static const json_t *session_settings; /* For the host's thread. */
static RTE_ATOMIC(enum host_state) state;

bool
host_is_dormant(void)
{
	return is_dormant;
}

bool
host_is_on(void)
{
	/* Acquire: pairs with host_mode_set(), after which the notes are a session's. */
	return rte_atomic_load_explicit(&state, rte_memory_order_acquire) != HOST_OFF;
}

bool
host_is_waking(void)
{
	return rte_atomic_load_explicit(&state, rte_memory_order_relaxed) == HOST_WAKING;
}

bool
host_setting_is_on(const char *name)
{
	const char *value = is_dormant ?
				    json_string_value(json_object_get(session_settings, name)) :
				    secure_getenv(name);
	bool on = false;

	if (value != NULL && value[strspn(value, PMU_BLANKS)] != '\0' &&
	    !pmu_parse_switch(value, &on))
		host_note("%s is ignored: write 1 or 0.", name);
	return on;
}

void
host_mode_read(void)
{
	/* For the note, if it is mistyped. */
	host_setting_is_on(PMU_DORMANT_SETTING);
	is_dormant = pmu_is_dormant();
	state = is_dormant ? HOST_OFF : HOST_ON;
}

void
host_mode_set(enum host_state now, const json_t *settings)
{
	session_settings = settings;
	rte_atomic_store_explicit(&state, now, rte_memory_order_seq_cst);
}
