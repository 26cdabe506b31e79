# Never run: tests plant samples at the labels.
        .text
        .globl  _start
        .type   _start, @function
_start: mov     (%rdi), %rax
head:   add     $1, %rcx
load:   mov     (%rax), %rax
store:  mov     %rax, (%rsi)
lea:    lea     8(%rax), %rdx
nop:    nopl    0(%rax)
late:   cmp     %rcx, %rdx
branch: jne     head
after:  test    %rax, %rax
leap:   jmp     lone
        nop
lone:   call    *%rax
back:   xor     %eax, %eax
copy:   rep movsb
        .rept   7
        inc     %eax
        .endr
edge:   inc     %eax
far:    ret
        .size   _start, . - _start
