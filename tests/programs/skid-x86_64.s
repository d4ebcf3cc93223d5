# Samples land on the labels "at_NAME". The instruction that they wait for is "cause_NAME".
	.globl _start
	.type _start, @function
_start:
cause_straight:
	add (%rdi), %rax
at_straight:
	mov 8(%rdi), %rdi
at_loop:
	inc %rax
cause_loop:
cause_fused:
	cmp %rax, (%rdi)
	jne at_loop
at_fused:
	call *%rax
at_return:
	test %rax, %rax
	je at_join
cause_join:
	mov (%rdi), %rcx
at_join:
	cmp %rax, (%rsi)
	je at_unclear
	mov (%rdi), %rcx
at_unclear:
cause_canary:
	mov %fs:0x28, %rax
at_canary:
	ret
	.size _start, . - _start
