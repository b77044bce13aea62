package servercli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func runConfig(args ...string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	command := newCommand()
	command.SetOut(&out)
	command.SetErr(&notes)
	command.SetArgs(append([]string{"config"}, args...))
	err = command.Execute()
	return out.String(), notes.String(), err
}

func TestConfigPrintsEachClientsForm(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	path, err := json.Marshal(executable)
	if err != nil {
		t.Fatal(err)
	}
	const common = `{"mcpServers":{"agentcast":{"command":%s,"args":[]}}}`
	for _, test := range []struct{ client, form, file string }{
		{"claude-desktop", common, "claude_desktop_config.json"},
		{"Claude Desktop", common, "claude_desktop_config.json"},
		{"cursor", `{"mcpServers":{"agentcast":{"type":"stdio","command":%s,"args":[]}}}`, "~/.cursor/mcp.json"},
		{"cline", common, "cline_mcp_settings.json"},
		{"windsurf", common, "~/.codeium/windsurf/mcp_config.json"},
		{"zed", `{"context_servers":{"agentcast":{"command":%s,"args":[]}}}`, "settings.json"},
	} {
		t.Run(test.client, func(t *testing.T) {
			stdout, stderr, err := runConfig(strings.Fields(test.client)...)
			if err != nil {
				t.Fatal(err)
			}
			var got bytes.Buffer
			if err := json.Compact(&got, []byte(stdout)); err != nil {
				t.Fatalf("stdout is not JSON alone: %v\n%s", err, stdout)
			}
			if want := fmt.Sprintf(test.form, path); got.String() != want {
				t.Errorf("got  %s\nwant %s", &got, want)
			}
			if !strings.Contains(stderr, test.file) {
				t.Errorf("stderr %q does not name %s", stderr, test.file)
			}
		})
	}
}

func TestConfigListsTheClientsWhenGivenAnother(t *testing.T) {
	for _, args := range [][]string{nil, {"emacs"}, {"cursor", "zed"}} {
		stdout, _, err := runConfig(args...)
		if err == nil || !strings.Contains(err.Error(), "claude-desktop, cline, cursor, windsurf, zed") || stdout != "" {
			t.Errorf("config %q: stdout %q, error %v", args, stdout, err)
		}
	}
}
