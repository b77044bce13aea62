//go:build linux

package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentcast/agentcast/extract"
)

// newTLSRig puts the model behind TLS. The proxy trusts it through SSL_CERT_FILE, which macOS and Windows ignore.
func newTLSRig(t *testing.T, httpVersion int, isTrusted bool, args ...string) *rig {
	r := &rig{}
	model := httptest.NewUnstartedServer(r)
	model.EnableHTTP2 = httpVersion == 2
	model.Config.ErrorLog = log.New(io.Discard, "", 0)
	model.StartTLS()
	t.Cleanup(model.Close)
	proxy := proxyFor(t, model.URL, args...)
	if isTrusted {
		roots := filepath.Join(t.TempDir(), "roots.pem")
		must(0, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: model.Certificate().Raw}), 0o600))
		proxy.Env = append(proxy.Environ(), "SSL_CERT_FILE="+roots)
	}
	r.webServer = startWeb(t, proxy)
	return r
}

// javaHeaders are the offer of HTTP/2 that Java's HttpClient makes to any http:// URL.
var javaHeaders = []string{"Connection", "Upgrade, HTTP2-Settings", "Upgrade", "h2c", "HTTP2-Settings", "AAEAAEAA"}

func TestProxyReachesAnHTTPSUpstream(t *testing.T) {
	for _, version := range []int{1, 2} {
		r, hasty := newTLSRig(t, version, true), newTLSRig(t, version, true, "--timeout", "200ms")
		for _, w := range wires {
			t.Run(fmt.Sprintf("HTTP%d/%v", version, w), func(t *testing.T) {
				r.play(answering(http.StatusOK, w.write(calling(tooLong))), func(rw http.ResponseWriter, request *http.Request) {
					if request.ProtoMajor != version || request.Header.Get("Authorization") != "Bearer sesame" {
						t.Errorf("the retry came over %s, with %v", request.Proto, request.Header)
					}
					answering(http.StatusOK, w.write(calling(rome)))(rw, request)
				})
				_, got := r.do(w.path(), w.request(""), "Authorization", "Bearer sesame")
				w.checkTurn(t, got, said{"", []extract.Call{rome}, "tool_calls"}, 2)

				hasty.play(stalling(w.unfinished(), make(chan struct{}, 1)))
				status, got := hasty.do(w.path(), w.request(""), javaHeaders...)
				w.checkFailure(t, status, got, http.StatusGatewayTimeout, "silent")
			})
		}
		r.play(answering(http.StatusOK, "{}"))
		if status, got := r.do("/v1/models", "", javaHeaders...); status != http.StatusOK || got != "{}" {
			t.Errorf("HTTP/%d: what passes through got %d, %s", version, status, got)
		}
	}
}

func TestProxySendsNothingToAnUntrustedUpstream(t *testing.T) {
	r, w := newTLSRig(t, 2, false), wires[0]
	r.play(answering(http.StatusOK, w.write(calling(oslo))))
	status, got := r.do(w.path(), w.request(""))
	w.checkFailure(t, status, got, http.StatusBadGateway, "certificate")
	if asked := r.requests(); len(asked) > 0 {
		t.Errorf("it was asked %q", asked)
	}
}
