# Each label after_NAME is where a timer sample lands after the access NAME. Never run.
	.intel_syntax noprefix
	.text
	.globl _start
	.type _start, @function
_start:
	.cfi_startproc
	lock add qword ptr [rdi + 8], 1
after_atomic:
	ret
	mov eax, [rdi + rsi * 4 + 16]
after_indexed:
	ret
	mov rax, [rip + counters + 8]
after_global:
	ret
	movups [r9], xmm0
after_vector_store:
	ret
	lock cmpxchg [r9 - 8], ecx
after_compare_exchange:
	ret
	cmp byte ptr [rdi + 1], 0
after_compare:
	ret
	mov rax, [rdi + 32]
after_load_to_update:
	add rax, 1
	mov [rdi + 32], rax
	ret
	lea rax, [rip + counters]
	mov rax, [rax + 16]
after_constant_base:
	ret
	lea rax, [rip + counters]
	mov eax, [rsi + rax]
after_constant_index:
	ret
	lea rax, [rdi + 8]
after_lea:
	ret
	mov rdi, [rdi]
after_overwritten_base:
	ret
	mov esi, [rdi + rsi]
after_overwritten_index:
	ret
	lock xadd [rdi], rdi
after_exchanged_base:
	ret
	mov rax, fs:[16]
after_thread_local:
	ret
	mov [rdi], rax
after_jump_target:
	dec rcx
	jnz after_jump_target
	ret
	mov rax, rsi
	add rsi, 1
	and eax, 1
	mov rax, [rdi + rax * 8 + 8]
after_masked_index:
	ret
	cmp [rdi + 16], rax
	jz 1f
after_fused_compare:
	ret
1:	jmp after_loop_body
1:	mov [rdi + 40], rax
after_loop_body:
	dec rcx
	jnz 1b
	ret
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
