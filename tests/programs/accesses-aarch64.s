// Each label after_NAME is where a timer sample lands after the access NAME. Never run.
	.arch armv8-a+lse+rcpc
	.text
	.globl _start
	.type _start, %function
_start:
	ldadd x3, x4, [x1]
after_atomic:
	casal w3, w4, [x1]
after_compare_exchange:
	ldr w3, [x1, w2, sxtw #2]
after_indexed:
	strb w3, [x1, #1]
after_byte_store:
	ldp x3, x4, [x1, #16]
after_pair:
	str x3, [x1], #8
after_post_index:
	ldr x3, [x1, #8]!
after_pre_index:
	ldxr x3, [x1]
after_load_to_update:
	add x3, x3, #1
	stxr w4, x3, [x1]
after_exclusive_store:
	adrp x0, counters
	add x0, x0, :lo12:counters
	ldr x0, [x0, #16]
after_constant_base:
	add x0, x1, #8
after_add:
	ldapr w3, [x1]
after_acquire:
	ldr x1, [x1]
after_overwritten_base:
	swp x3, x1, [x1]
after_exchanged_base:
	str x3, [x1]
after_jump_target:
	cbnz x3, after_jump_target
	ret
	.size _start, . - _start

	.data
	.balign 64
	.type counters, %object
counters:
	.zero 64
	.size counters, 64
