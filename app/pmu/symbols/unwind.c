/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Unwinding, by the rules that libdw reads from each object's call frame information. libdw's own
 * unwinder is not used: it knows one set of mappings and not one for each moment, loads debug files
 * as it goes, and guesses at a frame pointer where there are no rules. Here a stack ends instead.
 */

#include <dwarf.h>
#include <string.h>

#include <rte_cycles.h>

#include "symbols/object.h"
#include "symbols/registers.h"

#define MAX_OPERANDS 16

struct registers {
	uint64_t value[REGISTER_PC + 1];
	bool known[REGISTER_PC + 1];
};

/* One frame of a thread, and a copy of its stack. */
struct cursor {
	struct registers registers;
	bool was_interrupted; /* Its pc is the next instruction to run, and not a return address. */
	uint64_t cfa; /* The caller's stack pointer. */
	uint64_t base;
	const char *bytes;
	size_t size;
};

enum step {
	STEPPED,
	OUTERMOST,
	STUCK
};

static bool
load(const struct cursor *cursor, uint64_t address, uint64_t *value)
{
	uint64_t offset = address - cursor->base;

	if (offset >= cursor->size || cursor->size - offset < sizeof(*value))
		return false;
	memcpy(value, cursor->bytes + offset, sizeof(*value));
	return true;
}

static bool
get(const struct cursor *cursor, uint64_t number, uint64_t *value)
{
	if (number >= REGISTER_PC)
		return false;
	*value = cursor->registers.value[number];
	return cursor->registers.known[number];
}

static void
set(struct registers *registers, unsigned int number, uint64_t value)
{
	registers->value[number] = value;
	registers->known[number] = true;
}

/* An operation that takes nothing from the stack of operands. */
static bool
operand(const struct cursor *cursor, const Dwarf_Op *op, uint64_t *value)
{
	bool is_short = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;

	if (is_short || op->atom == DW_OP_bregx) {
		if (!get(cursor, is_short ? (uint64_t)op->atom - DW_OP_breg0 : op->number, value))
			return false;
		*value += is_short ? op->number : op->number2;
	} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
		*value = op->atom - DW_OP_lit0;
	} else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
		*value = op->number;
	} else if (op->atom == DW_OP_call_frame_cfa) {
		*value = cursor->cfa;
	} else {
		return false;
	}
	return true;
}

static bool
combine(uint8_t atom, uint64_t *a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_shl:
		*a <<= b & 63;
		return true;
	case DW_OP_ge:
		*a = (int64_t)*a >= (int64_t)b;
		return true;
	}
	return false;
}

/* It knows what compilers, linkers and the C library write: for realigned stacks, PLTs, signals. */
static bool
evaluate(const struct cursor *cursor, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
	uint64_t stack[MAX_OPERANDS] = { 0 };
	size_t top = 0; /* The first is not used. */

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (top + 1 < MAX_OPERANDS && operand(cursor, op, &stack[top + 1]))
			top++;
		else if (op->atom == DW_OP_plus_uconst)
			stack[top] += op->number;
		else if (top > 0 &&
			 (op->atom == DW_OP_drop || combine(op->atom, &stack[top - 1], stack[top])))
			top--;
		else if (op->atom != DW_OP_deref || !load(cursor, stack[top], &stack[top]))
			return false;
	}
	*result = stack[top];
	return top > 0;
}

/* The caller's value of a register, by a rule that has operations. */
static bool
recover(const struct cursor *cursor, const Dwarf_Op *ops, size_t count, uint64_t *value)
{
	if (count == 1 && ops->atom == DW_OP_regx)
		return get(cursor, ops->number, value);
	if (ops[count - 1].atom == DW_OP_stack_value)
		return evaluate(cursor, ops, count - 1, value);
	return evaluate(cursor, ops, count, value) && load(cursor, *value, value);
}

static enum step
step_by(struct cursor *cursor, Dwarf_Frame *rules)
{
	struct registers caller = cursor->registers;
	unsigned int sp = registers_layout.sp;
	bool is_signal;
	int link = dwarf_frame_info(rules, NULL, NULL, &is_signal);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (link < 0 || link >= REGISTER_PC ||
	    dwarf_frame_register(rules, link, room, &ops, &count) < 0)
		return STUCK;
	/* libdw's way to say that the return address is undefined. */
	if (count == 0 && ops != NULL)
		return OUTERMOST;
	if (dwarf_frame_cfa(rules, &ops, &count) < 0 || !evaluate(cursor, ops, count, &cursor->cfa))
		return STUCK;
	set(&caller, sp, cursor->cfa);
	for (int i = 0; i < REGISTER_PC; i++)
		if ((i < 32 || i == link) &&
		    dwarf_frame_register(rules, i, room, &ops, &count) == 0 && count > 0)
			caller.known[i] = recover(cursor, ops, count, &caller.value[i]);
	/* A function that has made a call has a frame. If it seems not to, the walk would circle.
	 */
	if (!caller.known[link] || !caller.known[sp] ||
	    (!cursor->was_interrupted && !is_signal &&
	     caller.value[sp] <= cursor->registers.value[sp]))
		return STUCK;
	set(&caller, REGISTER_PC, caller.value[link] & ~registers_layout.signature);
	cursor->registers = caller;
	cursor->was_interrupted = is_signal;
	return caller.value[REGISTER_PC] == 0 ? OUTERMOST : STEPPED;
}

/* Code that is built without unwinding tables, but with -g, has its rules in .debug_frame. */
static Dwarf_Frame *
rules_at(const struct place *place)
{
	struct object *object = object_of(place->build);
	Dwarf_Frame *rules;

	if (dwarf_cfi_addrframe(object->eh_frame, place->address, &rules) == 0)
		return rules;
	if (!object->has_sought_debug_frame && object->elf != NULL && !file_has_changed(object) &&
	    file_has_section(object->elf, ".debug_frame"))
		object->debug_frame = dwarf_begin(object->fd, DWARF_C_READ);
	object->has_sought_debug_frame = true;
	if (object->debug_frame != NULL && !file_has_changed(object) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(object->debug_frame), place->address, &rules) == 0)
		return rules;
	return NULL;
}

static void
walk(struct space *space, uint64_t tsc, struct cursor *cursor, struct stack *stack)
{
	enum step step = STEPPED;

	cursor->was_interrupted = true;
	cursor->base = cursor->registers.value[registers_layout.sp];
	while (step == STEPPED && stack->depth < STACK_MAX_DEPTH) {
		uint64_t pc = cursor->registers.value[REGISTER_PC] - !cursor->was_interrupted;
		const struct place *place = space_find(space, tsc, pc);
		Dwarf_Frame *rules = rules_at(place);

		stack->places[stack->depth++] = place;
		step = rules != NULL ? step_by(cursor, rules) : STUCK;
		free(rules);
	}
	stack->whole = step == OUTERMOST;
}

void
stack_request(struct perf_event_attr *attr, unsigned int bytes)
{
	if (registers_layout.mask != 0) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = registers_layout.mask;
		attr->sample_stack_user = bytes;
	}
	if (!attr->exclude_kernel) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->exclude_callchain_user = 1;
	}
}

struct words {
	const uint64_t *at;
	size_t left;
};

/* NULL if there are not so many, and from then on. */
static const uint64_t *
take(struct words *words, uint64_t count)
{
	const uint64_t *first = count <= words->left ? words->at : NULL;

	*words = first != NULL ? (struct words){ first + count, words->left - count } :
				 (struct words){ 0 };
	return first;
}

static uint64_t
take_one(struct words *words)
{
	const uint64_t *word = take(words, 1);

	return word != NULL ? *word : 0;
}

static void
take_kernel_stack(struct space *space, uint64_t tsc, struct words *words, struct stack *stack)
{
	uint64_t count = take_one(words);
	const uint64_t *chain = take(words, count);

	for (uint64_t i = 0; chain != NULL && i < count && stack->depth < STACK_MAX_DEPTH / 2; i++)
		if (chain[i] < PERF_CONTEXT_MAX && chain[i] >> 63) {
			stack->places[stack->depth] =
				space_find(space, tsc, chain[i] - (stack->depth > 0));
			stack->depth++;
		}
}

void
space_unwind(struct space *space, uint64_t tsc, uint64_t sample_type, const uint64_t *rest,
	     size_t nb_words, struct stack *stack)
{
	int nb_registers = __builtin_popcountll(registers_layout.mask);
	struct words words = { rest, nb_words };
	struct cursor cursor = { 0 };
	const uint64_t *values;
	uint64_t size;

	stack->depth = 0;
	stack->whole = false;
	space_catch_up(space, tsc);
	take(&words, !!(sample_type & PERF_SAMPLE_PERIOD));
	if (sample_type & PERF_SAMPLE_CALLCHAIN)
		take_kernel_stack(space, tsc, &words, stack);
	if ((sample_type & PERF_SAMPLE_RAW) && words.left > 0) {
		uint32_t raw_size;

		memcpy(&raw_size, words.at, sizeof(raw_size));
		take(&words, (sizeof(raw_size) + raw_size + 7) / 8);
	}
	if (!(sample_type & PERF_SAMPLE_REGS_USER) || take_one(&words) != PERF_SAMPLE_REGS_ABI_64 ||
	    (values = take(&words, nb_registers)) == NULL)
		return;
	for (int i = 0; i < nb_registers; i++)
		set(&cursor.registers, registers_layout.numbers[i], values[i]);
	/* The room for the bytes, the bytes, and how many of them the kernel could copy. */
	size = take_one(&words);
	cursor.bytes = (const char *)take(&words, size / 8);
	cursor.size = take_one(&words);
	cursor.size = RTE_MIN(cursor.size, size);
	walk(space, tsc, &cursor, stack);
}

void
space_unwind_asleep(struct space *space, uint64_t tsc, uint64_t sp, uint64_t pc, const void *bytes,
		    size_t size, struct stack *stack)
{
	struct cursor cursor = { .bytes = bytes, .size = size };

	stack->depth = 0;
	set(&cursor.registers, registers_layout.sp, sp);
	set(&cursor.registers, REGISTER_PC, pc);
	space_catch_up(space, tsc);
	walk(space, tsc, &cursor, stack);
}
