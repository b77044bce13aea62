#include "textflag.h"

// SPLAT fills the 16 bytes of a register with the low byte of an immediate.
#define SPLAT(bytes, into) \
	MOVQ       bytes, DX; \
	MOVQ       DX, into;  \
	PUNPCKLQDQ into, into

// func skipRun(text string, i int) int
// It uses only SSE2, which every amd64 processor has.
TEXT ·skipRun(SB), NOSPLIT, $0-32
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), BX
	MOVQ i+16(FP), AX
	SUBQ $16, BX                       // the last offset at which a block fits
	SPLAT($0x0202020202020202, X0)
	SPLAT($0x2020202020202020, X1)
	SPLAT($0x5c5c5c5c5c5c5c5c, X2)

block:
	CMPQ     AX, BX
	JGT      done
	MOVOU    (SI)(AX*1), X3
	MOVO     X3, X4
	PCMPEQB  X2, X4                    // backslashes
	PXOR     X0, X3                    // moves the quote to 0x20, next to the control characters
	PMAXUB   X1, X3
	PCMPEQB  X1, X3                    // all that is at most 0x20
	POR      X4, X3
	PMOVMSKB X3, DX
	ADDQ     $16, AX
	TESTL    DX, DX
	JZ       block
	BSFL     DX, DX
	LEAQ     -16(AX)(DX*1), AX

done:
	MOVQ AX, ret+24(FP)
	RET
