# Each label after_NAME is where a timer sample lands after the access NAME. Never run.
	.intel_syntax noprefix
	.text
	.globl _start
	.type _start, @function
_start:
	.cfi_startproc
	lock add qword ptr [rdi + 8], 1
after_atomic:
	mov eax, [rdi + rsi * 4 + 16]
after_indexed:
	mov rax, [rip + counters + 8]
after_global:
	movups [r9], xmm0
after_vector_store:
	lock cmpxchg [r9 - 8], ecx
after_compare_exchange:
	cmp byte ptr [rdi + 1], 0
after_compare:
	mov rax, [rdi + 32]
after_load_to_update:
	add rax, 1
	mov [rdi + 32], rax
	lea rax, [rip + counters]
	mov rax, [rax + 16]
after_constant_base:
	lea rax, [rip + counters]
	mov eax, [rsi + rax]
after_constant_index:
	lea rax, [rdi + 8]
after_lea:
	mov rdi, [rdi]
after_overwritten_base:
	mov esi, [rdi + rsi]
after_overwritten_index:
	lock xadd [rdi], rdi
after_exchanged_base:
	mov rax, fs:[16]
after_thread_local:
	mov [rdi], rax
after_jump_target:
	dec rcx
	jnz after_jump_target
	jmp after_loop_body
1:	mov [rdi + 40], rax
after_loop_body:
	test rax, rax
	jz after_skipped
	mov [rdi], rax
after_skipped:
	dec rcx
	jnz 1b
2:	mov [rdi + 48], rax
after_else:
	test rsi, rsi
	jnz 2b
	mov [rdi], rax
after_then:
	jmp after_else
	.irp element, 0, 8
	mov eax, [rbp - 4]
	cdqe
	lea rdx, [rax * 8]
	mov rax, [rdx + rdi]
after_load_of_element_\element:
	lea rcx, [rax + 1]
	mov eax, [rbp - 4 - \element]
	cdqe
	lea rdx, [rax * 8]
	mov [rdx + rdi], rcx
	ret
	.endr
	.byte 0x06
	mov [rdi], rax
after_undecodable:
	ret
	.cfi_endproc
	.size _start, . - _start

	.data
	.balign 64
	.type counters, @object
counters:
	.zero 64
	.size counters, 64
