package server

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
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
		var stalled []io.Closer
		for range bodyMemory / maxMessage {
			body, sender := io.Pipe()
			stalled = append(stalled, sender)
			go post(body)
		}
		synctest.Wait()
		whileFull := post(strings.NewReader("{}"))
		for _, sender := range stalled {
			sender.Close()
		}
		if after := post(strings.NewReader("{}")); whileFull != http.StatusServiceUnavailable || after != http.StatusOK {
			t.Errorf("got %d while full, and %d after", whileFull, after)
		}
	})
}
