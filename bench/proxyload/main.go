// Proxyload measures agentcast proxy beside a plain reverse proxy: the time added to a
// request with 30 tools, and the memory for 500 open streams. It reads memory from Linux's /proc.
//
// Usage:
//
//	go run ./bench/proxyload [-n REQUESTS] BIN_DIR
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	toolCount   = 30
	streamCount = 500
	warmUps     = 20
	// trafficCount requests make enough garbage for the heap to reach the size at which it is collected.
	trafficCount = 3000
)

func main() {
	requests := flag.Int("n", 1000, "how many requests to time for each row")
	plain := flag.String("plain", "", "be the plain reverse proxy for this upstream")
	flag.Parse()
	var err error
	switch {
	case *plain != "":
		err = servePlain(*plain)
	case flag.NArg() == 1 && *requests > 0:
		err = measure(flag.Arg(0), *requests)
	default:
		err = errors.New("usage: proxyload [-n REQUESTS] BIN_DIR")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// servePlain announces its address as agentcast does, and serves until it is killed.
func servePlain(upstream string) error {
	target, err := url.Parse(upstream)
	if err != nil {
		return err
	}
	server := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	fmt.Fprintf(os.Stderr, "{\"url\":%q}\n", server.URL)
	select {}
}

// A route is a way to the model.
type route struct {
	name, url string
	pid       int
}

// A program is a proxy's name and its command.
type program struct {
	name    string
	command []string
}

// start runs a proxy as a process of its own, so that both pay for the same hops.
func (p program) start(ctx context.Context) (_ route, stop func(), _ error) {
	process := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	stderr, err := process.StderrPipe()
	if err != nil {
		return route{}, nil, err
	}
	if err := process.Start(); err != nil {
		return route{}, nil, err
	}
	stop = func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	var listening struct{ URL string }
	if err := json.NewDecoder(stderr).Decode(&listening); err != nil {
		stop()
		return route{}, nil, fmt.Errorf("%s did not start: %w", p.name, err)
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	return route{p.name, listening.URL, process.Process.Pid}, stop, nil
}

func measure(binaries string, requests int) error {
	ctx := context.Background()
	model := httptest.NewServer(http.HandlerFunc(answer))
	defer model.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	plain := program{"plain", []string{self, "-plain", model.URL}}
	ours := program{"agentcast", []string{filepath.Join(binaries, "agentcast"), "proxy", "--upstream", model.URL, "--listen", "127.0.0.1:0"}}
	if err := printTimes(ctx, requests, route{name: "direct", url: model.URL}, plain, ours); err != nil {
		return err
	}
	if err := printMemory(ctx, plain, ours); err != nil {
		return err
	}
	load, err := os.ReadFile("/proc/loadavg")
	fmt.Printf("load average: %s\n", strings.Fields(string(load) + " unknown")[0])
	return err
}

func printTimes(ctx context.Context, requests int, direct route, plain, ours program) error {
	viaPlain, stopPlain, err := plain.start(ctx)
	if err != nil {
		return err
	}
	defer stopPlain()
	viaOurs, stopOurs, err := ours.start(ctx)
	if err != nil {
		return err
	}
	defer stopOurs()
	fmt.Printf("%d requests a row, with %d tools; median in ms (and the 10th percentile, which other load moves less)\n", requests, toolCount)
	for _, w := range workloads {
		if err := compareTimes(ctx, w, requests, direct, viaPlain, viaOurs); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

// compareTimes takes the routes by turns, so that a change of load falls on all alike.
func compareTimes(ctx context.Context, w workload, requests int, direct, plain, ours route) error {
	body := w.request()
	times := map[route][]time.Duration{}
	for range warmUps + requests {
		for _, r := range []route{direct, plain, ours} {
			began := time.Now()
			reply, err := fetch(ctx, r, w, body)
			times[r] = append(times[r], time.Since(began))
			if err != nil {
				return err
			}
			if r == ours && !bytes.Contains(reply, []byte(`\"limit\":3`)) {
				return fmt.Errorf("no valid call in %.300s", reply)
			}
		}
	}
	milliseconds := func(r route, percentile int) float64 {
		return slices.Sorted(slices.Values(times[r][warmUps:]))[requests*percentile/100].Seconds() * 1000
	}
	fmt.Printf("%-14s %4d KB", w.name, len(body)/1000)
	for _, r := range []route{direct, plain, ours} {
		fmt.Printf("  %s %.2f (%.2f)", r.name, milliseconds(r, 50), milliseconds(r, 10))
	}
	fmt.Printf("  added to plain %.2f (%.2f)\n", milliseconds(ours, 50)-milliseconds(plain, 50), milliseconds(ours, 10)-milliseconds(plain, 10))
	return nil
}

func post(ctx context.Context, r route, w workload, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url+"/v1/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(workloadHeader, w.name)
	return http.DefaultClient.Do(request)
}

func fetch(ctx context.Context, r route, w workload, body []byte) ([]byte, error) {
	response, err := post(ctx, r, w, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func printMemory(ctx context.Context, programs ...program) error {
	fmt.Printf("%d streams that stop inside a call; peak memory in MB (and after %d more requests beside them)\n", streamCount, trafficCount)
	for _, history := range heldHistories {
		w := held
		w.history = history
		fmt.Printf("%-14s %4d KB", w.name, len(w.request())/1000)
		for _, p := range programs {
			idle, busy, err := holdStreams(ctx, p, w)
			if err != nil {
				return fmt.Errorf("streams through %s: %w", p.name, err)
			}
			fmt.Printf("  %s %3d (%3d)", p.name, idle, busy)
		}
		fmt.Println()
	}
	return nil
}

// holdStreams returns the peak with the streams open, and after more traffic. It starts the proxy anew, since a process has only one peak.
func holdStreams(ctx context.Context, p program, w workload) (idle, busy int, _ error) {
	ctx, leave := context.WithTimeout(ctx, 2*time.Minute)
	defer leave()
	r, stop, err := p.start(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer stop()
	body := w.request()
	for range streamCount {
		response, err := post(ctx, r, w, body)
		if err != nil {
			return 0, 0, err
		}
		defer response.Body.Close()
		if line, err := bufio.NewReader(response.Body).ReadString('\n'); err != nil || !strings.HasPrefix(line, "data:") {
			return 0, 0, errors.Join(fmt.Errorf("a stream began with %q", line), err)
		}
	}
	if idle, err = peakMegabytes(r.pid); err != nil {
		return 0, 0, err
	}
	traffic := workloads[0]
	body = traffic.request()
	for range trafficCount {
		if _, err := fetch(ctx, r, traffic, body); err != nil {
			return 0, 0, err
		}
	}
	busy, err = peakMegabytes(r.pid)
	return idle, busy, err
}

func peakMegabytes(pid int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}
