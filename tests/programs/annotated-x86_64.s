# Code of known shapes. Tests place samples and branches at the .L labels, which name no function.
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm
	.macro end name
	.size \name, . - \name
	.endm

	.text
function walk
	xor %eax, %eax
.Lload:	add 0x40(%rdi), %rax
.Lnext:	mov 0x48(%rdi), %rdi
.Ltest:	test %rdi, %rdi
.Lback:	jne .Lload
.Lreturn:
	ret
end walk

function search
.Lstep:	add $4, %rdi
.Lcompare:
	cmp %esi, (%rdi)
	jb .Lstep
	add $1, %eax
.Lstore:
	mov %eax, (%rdx)
	call walk
.Lafter_call:
	ret
end search

# The jump back from the rare case makes no loop.
function choose
.Lhead:	test %esi, %esi
.Lskip:	je .Lrare
.Lbody:	inc %eax
.Ljoin:	dec %edi
.Lagain:
	jne .Lhead
	ret
.Lrare:	dec %eax
.Lrejoin:
	jmp .Ljoin
end choose

function newer
	kmovd %k0, %eax
	vpcmpb $4, 0x1234(%rdi,%rcx), %ymm16, %k1
	vpternlogd $0xfe, 0x20(%rsp), %ymm17, %ymm18
	vgf2p8affineqb $1, %ymm1, %ymm2, %ymm3
	vpdpbusd 0x100(%rip), %zmm2, %zmm3
	rdsspq %rax
	movdiri %eax, (%rdi)
	tdpbssd %tmm0, %tmm1, %tmm2
	kortestd %k0, %k1
	jmp .Lbeyond
	.byte 0xb8 # data that reads as the start of a long instruction
.Lbeyond:
	xor %eax, %eax
	inc %eax
	ret
end newer

function main
	call *puts@GOTPCREL(%rip)
	ret
end main

	.section .note.GNU-stack, "", @progbits
