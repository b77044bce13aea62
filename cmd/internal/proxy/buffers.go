package proxy

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/agentcast/agentcast/internal/chars"
)

// A buffer is for reading a body or copying a response. Each open stream has one, so it is smaller than ReverseProxy's own.
type buffer [8 << 10]byte

type bufferPool struct{ pool sync.Pool }

var buffers bufferPool

func (b *bufferPool) Get() []byte {
	if kept, isKept := b.pool.Get().(*buffer); isKept {
		return kept[:]
	}
	return new(buffer)[:]
}

func (b *bufferPool) Put(used []byte) { b.pool.Put((*buffer)(used[:cap(used)])) }

// readAll reads up to maxBody, into a string of just its size. Unlike [io.ReadAll] it leaves no garbage of that size again.
// It needs no announced size, so an upload that stalls holds only what it has sent.
func readAll(from io.Reader) (string, error) {
	pieces := [][]byte{buffers.Get()[:0]}
	defer func() {
		for _, piece := range pieces {
			buffers.Put(piece)
		}
	}()
	for size := 0; ; {
		last := pieces[len(pieces)-1]
		n, err := from.Read(last[len(last):cap(last)])
		pieces[len(pieces)-1] = last[:len(last)+n]
		size += n
		switch {
		case size > maxBody:
			return "", errTooLarge
		case errors.Is(err, io.EOF):
			return chars.View(bytes.Join(pieces, nil)), nil
		case err != nil:
			return "", err
		case len(last)+n == cap(last):
			pieces = append(pieces, buffers.Get()[:0])
		}
	}
}
