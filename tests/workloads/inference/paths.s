# Code with a label on everything that a made-up profile needs to name. It is never run.
	.text
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm

	function main
	mov $1000, %ecx
loop:	.rept 20
	add $1, %eax
	.endr
	test $1, %al
branch:	jz short
long:	.rept 40
	add $2, %eax
	.endr
skip:	jmp join
	.p2align 4
short:	inc %eax
join:	.rept 20
	add $3, %eax
	.endr
direct:	call callee
back:	cmp $7, %eax
	je fails
latch:	dec %ecx
again:	jnz loop
done:	ret
fails:	call dies
after:	ret
	.size main, . - main

	function callee
	.rept 20
	add $4, %eax
	.endr
return:	ret
	.size callee, . - callee

	function dies
	ud2
	.size dies, . - dies

# The call is the last of its block.
	function optional
	test %edi, %edi
choice:	jz merged
arm:	call callee
merged:	ret
	.size optional, . - optional

# No table tells where this jump goes.
	function computed
	add %rsi, %rdi
leap:	jmp *%rdi
first:	inc %eax
second:	inc %eax
through: call *%rdx
end:	ret
	.size computed, . - computed

# The data after its table looks like one more entry.
	function dispatch
	lea table(%rip), %rcx
	movslq (%rcx,%rdi,4), %rax
	add %rcx, %rax
	jmp *%rax
case:	ret
	.size dispatch, . - dispatch
	nop

	function dispatch.cold
	ud2
	.size dispatch.cold, . - dispatch.cold

	function other.cold
	ud2
	.size other.cold, . - other.cold

	.section .rodata
table:	.long case - table, dispatch.cold - table, other.cold - table

	.section .note.GNU-stack, "", @progbits
