package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The clock is a fake one, so the queue's timeout passes at once.
func TestAFullServerAnswers503AndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := lifting(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		post := func(body io.Reader) int {
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", body))
			return response.Code
		}
		const head, tail = `{"params":{"arguments":{`, "}}}"
		large := head + strings.Repeat(" ", maxMessage-len(head+tail)) + tail
		var stalled []io.Closer
		for range bodyMemory / maxMessage {
			rest, sender := io.Pipe()
			stalled = append(stalled, sender)
			go post(io.MultiReader(strings.NewReader(large), rest))
			synctest.Wait()
		}
		start := time.Now()
		if status := post(strings.NewReader("{}")); status != http.StatusOK || time.Since(start) > 0 {
			t.Errorf("a small call got %d after %v", status, time.Since(start))
		}
		body := strings.NewReader(large)
		if status := post(body); status != http.StatusServiceUnavailable || body.Len() > 0 {
			t.Errorf("a large call got %d, with %d bytes unread", status, body.Len())
		}
		for _, sender := range stalled {
			sender.Close()
		}
		if status := post(strings.NewReader(large)); status != http.StatusOK {
			t.Errorf("afterwards it got %d", status)
		}
	})
}
