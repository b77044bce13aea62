#include "textflag.h"

// SPLAT fills the 16 bytes of a register with the low byte of an immediate.
#define SPLAT(bytes, into) \
	MOVQ       bytes, DX; \
	MOVQ       DX, into;  \
	PUNPCKLQDQ into, into

// STOPS gives a register a bit for each backslash among 16 bytes, and for each that is at most 0x20
// once the quote has been moved there, next to the control characters.
#define STOPS(offset, into) \
	MOVOU    offset(SI)(AX*1), X3; \
	MOVO     X3, X4;               \
	PCMPEQB  X2, X4;               \
	PXOR     X0, X3;               \
	PMAXUB   X1, X3;               \
	PCMPEQB  X1, X3;               \
	POR      X4, X3;               \
	PMOVMSKB X3, into;             \
	SHLQ     $offset, into

// func blockStops(text string, i int) (from int, found uint64)
// It uses only SSE2, which every amd64 processor has.
TEXT ·blockStops(SB), NOSPLIT, $0-40
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), BX
	MOVQ i+16(FP), AX
	SUBQ $64, BX                       // the last offset at which a block fits
	SPLAT($0x0202020202020202, X0)
	SPLAT($0x2020202020202020, X1)
	SPLAT($0x5c5c5c5c5c5c5c5c, X2)
	XORL DX, DX

block:
	CMPQ AX, BX
	JGT  done
	STOPS(0, DX)
	STOPS(16, CX)
	STOPS(32, R8)
	STOPS(48, R9)
	ORQ  CX, DX
	ORQ  R9, R8
	ORQ  R8, DX
	JNZ  done
	ADDQ $64, AX
	JMP  block

done:
	MOVQ AX, from+24(FP)
	MOVQ DX, found+32(FP)
	RET
