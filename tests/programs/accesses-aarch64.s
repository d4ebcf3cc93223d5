// Each label after_NAME is where a timer sample lands after the access NAME. Never run.
	.arch armv8-a+lse+rcpc
	.text
	.globl _start
	.type _start, %function
_start:
	ldadd x3, x4, [x1]
after_atomic:
	ret
	casal w3, w4, [x1]
after_compare_exchange:
	ret
	ldr w3, [x1, w2, sxtw #2]
after_indexed:
	ret
	strb w3, [x1, #1]
after_byte_store:
	ret
	ldp x3, x4, [x1, #16]
after_pair:
	ret
	str x3, [x1], #8
after_post_index:
	ret
	ldr x3, [x1, #8]!
after_pre_index:
	ret
	ldxr x3, [x1]
after_load_to_update:
	add x3, x3, #1
	stxr w4, x3, [x1]
after_exclusive_store:
	ret
	adrp x0, counters
	add x0, x0, :lo12:counters
	ldr x0, [x0, #16]
after_constant_base:
	ret
	add x0, x1, #8
after_add:
	ret
	ldapr w3, [x1]
after_acquire:
	ret
	ldr x1, [x1]
after_overwritten_base:
	ret
	swp x3, x1, [x1]
after_exchanged_base:
	ret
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
