//go:build unix

package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/agent"
)

// Each agent is stood in for by a script, which notes how it was run: its arguments,
// the files that they name, its input, its folder's contents and its variables.
const notes = `#!/bin/sh
{ printf '[%s]' "$@"; for a; do [ -f "$a" ] && cat "$a"; done; cat; echo "folder:$(ls -A):"; env; echo ran; } >>NOTES
`

func TestEachAgentRunsWithItsToolsOffAndIsUnderstood(t *testing.T) {
	for name, c := range map[string]struct {
		program, script, want string
		runs                  int
		given                 []string
	}{
		"claude": {"claude", `echo '{"type":"result","result":"no","structured_output":{"a":1}}'`, `{"a":1}`, 1,
			[]string{"[--model][small]", "[--tools][][--strict-mcp-config][--setting-sources=]", `[--json-schema][{"x":1}]`, "ANTHROPIC_API_KEY="}},
		"claude fails as a success": {"claude", `echo '{"subtype":"success","is_error":true,"result":"bad"}'`, "provider_failed", 1, nil},
		"claude is overloaded":      {"claude", `echo '{"is_error":true,"api_error_status":503}'; exit 1`, "provider_http_error", 2, nil},
		"claude echoes its key":     {"claude", `echo "{\"result\":\"$ANTHROPIC_API_KEY\"}"`, "[masked]", 1, nil},
		"codex": {"codex", `while [ "$1" != --output-last-message ]; do shift; done; printf answer >"$2"`, "answer", 1,
			[]string{"[exec][--model][small][--sandbox][read-only]", "[features.shell_tool=false]", `[-]{"x":1}`}},
		"gemini":                 {"gemini", `echo '{"response":"answer"}'`, "answer", 1, []string{`toolName = "*"`, `decision = "deny"`, "[--skip-trust]"}},
		"gemini is given a flag": {"gemini", `echo '{"error":{"code":42}}'; exit 42`, "provider_failed", 1, nil},
		"kimi": {"kimi", `printf '%s\n' '{"role":"assistant","content":"hm"}' '{"role":"assistant","content":"answer"}' '{"role":"meta","content":"bye"}'`, "answer", 1,
			[]string{"tools: []"}},
		"kimi asks for another try": {"kimi", `exit 75`, "provider_failed", 2, nil},
		"another program":           {"other", "", "not_configured", 0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			log := filepath.Join(dir, "notes")
			if err := os.WriteFile(filepath.Join(dir, c.program), []byte(strings.Replace(notes, "NOTES", "'"+log+"'", 1)+c.script), 0o700); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
			environ := []string{"PATH=" + os.Getenv("PATH"), "ANTHROPIC_API_KEY=its-own-key", "INQUEST_TOKEN=ours", "SERPAPI_API_KEY=ours"}
			got, err := agent.New(provider.Settings{Tries: 2}, c.program, "small", environ).Ask(t.Context(), flake.Prompt{System: "the rules", User: "the case", Schema: []byte(`{"x":1}`)})
			if failure, ok := errors.AsType[*provider.Error](err); ok {
				got = failure.Reason
			}
			text, _ := os.ReadFile(log)
			noted := string(text)
			if got != c.want || strings.Count(noted, "\nran\n") != c.runs || strings.Contains(noted, "=ours") {
				t.Fatalf("got %q (%v), want %q from %d runs:\n%s", got, err, c.want, c.runs, noted)
			}
			for _, want := range append(c.given, "the rules\n\nthe case", "folder::") {
				if c.runs > 0 && !strings.Contains(noted, want) {
					t.Errorf("want %q in\n%s", want, noted)
				}
			}
		})
	}
}
