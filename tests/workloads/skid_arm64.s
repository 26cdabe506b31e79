// Never run: tests plant samples at the labels, which are those of skid.s.
        .text
        .globl  _start
        .type   _start, %function
_start: ldr     x0, [x1]
head:   add     x2, x2, #1
load:   ldrsw   x0, [x0, #8]
store:  stp     x0, x2, [x3]
lea:    adr     x4, head
nop:    nop
late:   cmp     x2, x4
branch: b.ne    head
after:  tst     x0, x0
leap:   b       lone
        nop
lone:   blr     x0
back:   mov     x0, #0
copy:   ldadd   x0, x1, [x2]
        .rept   7
        add     x0, x0, #1
        .endr
edge:   add     x0, x0, #1
far:    ret
        .size   _start, . - _start
