package server

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/agentcast/agentcast/internal/jsontree"
)

// A leaving context ends at the second look at it, which comes once the call is at work.
type leaving struct {
	context.Context
	looks int
}

func (l *leaving) Err() error {
	l.looks++
	if l.looks > 1 {
		return context.Canceled
	}
	return nil
}

func TestACallStopsWhenItsClientHasGone(t *testing.T) {
	s, err := New(Config{CacheSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	long := "[" + strings.Repeat("1,", 500_000) + "1]"
	for arguments, called := range map[string]tool{
		`{"shape":"integer[]","value":` + long + `}`:               validateResponse,
		`{"shape":"string","values":` + long + `}`:                 validateBatch,
		`{"shape":"string[]","text":` + jsontree.Quote(long) + `}`: castResponse,
	} {
		client := &leaving{Context: t.Context()}
		if _, _, err := s.call(called, called.argumentNames(), &message{arguments: arguments, wanted: client}); !errors.Is(err, context.Canceled) || client.looks != 2 {
			t.Errorf("%s: got %v after %d looks", called.name, err, client.looks)
		}
	}
}
