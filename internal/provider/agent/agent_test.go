//go:build unix

package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/agent"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Each agent is stood in for by a script, which notes how it was run: its arguments,
// the files that they name, its input, its folder's contents and its variables.
const notes = `#!/bin/sh
[ "$1" = --version ] && case $0 in *codex) echo codex-cli 0.177.3;; *gemini) echo 0.72.0;; *kimi) echo 2.1.0;; esac && exit
{ printf '[%s]' "$@"; for a; do [ -f "$a" ] && cat "$a"; done; cat ../home/config.toml; cat; echo "folder:$(ls -A):"; env; echo ran; } >>NOTES
`

func TestEachAgentRunsWithItsToolsOffAndIsUnderstood(t *testing.T) {
	for name, c := range map[string]struct {
		program, script, want string
		runs                  int
		given                 []string
	}{
		"claude": {"claude", `echo '{"type":"result","result":"no","structured_output":{"a":1}}'`, `{"a":1}`, 1,
			[]string{"[--model][small]", "[--tools][][--strict-mcp-config][--setting-sources=][--safe-mode]", "[--no-session-persistence]",
				`[--json-schema][{"x":1}]`, "ANTHROPIC_API_KEY="}},
		"claude fails as a success": {"claude", `echo '{"subtype":"success","is_error":true,"result":"bad"}'`, "provider_failed", 1, nil},
		"claude is overloaded":      {"claude", `echo '{"is_error":true,"api_error_status":503}'; exit 1`, "provider_http_error", 2, nil},
		"claude echoes its key":     {"claude", `echo "{\"result\":\"$ANTHROPIC_API_KEY\"}"`, "[masked]", 1, nil},
		"codex": {"codex", `while [ "$1" != --output-last-message ]; do shift; done; printf answer >"$2"`, "answer", 1,
			[]string{"[exec][--model][small][--strict-config][--sandbox][read-only]", "shell_tool = false", "model_catalog_json", `[-]{"x":1}`}},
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
			got, err := agent.New(provider.Settings{Tries: 2}, c.program, "small", environ).Ask(t.Context(), investigation.Prompt{System: "the rules", User: "the case", Schema: []byte(`{"x":1}`)})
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

// install puts a script on the PATH.
func install(t *testing.T, program, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnUncheckedVersionIsGivenNoPrompt(t *testing.T) {
	for _, c := range []struct{ program, version string }{
		{"codex", "echo codex-cli 0.178.0"}, {"codex", "echo codex-cli 0.17.7"}, {"codex", "echo codex-cli 0.177.0-alpha.1"},
		{"gemini", "echo 0.71.9"}, {"gemini", "true"}, {"kimi", "echo 2.10.0"}, {"kimi", "echo 2.1.0; exit 1"},
	} {
		t.Run(c.program+" "+c.version, func(t *testing.T) {
			asked := filepath.Join(t.TempDir(), "asked")
			install(t, c.program, `[ "$1" = --version ] || : >'`+asked+"'\n"+c.version)
			_, err := agent.New(provider.Settings{Tries: 2}, c.program, "", nil).Ask(t.Context(), investigation.Prompt{})
			failure, ok := errors.AsType[*provider.Error](err)
			if _, missing := os.Stat(asked); missing == nil || !ok || failure.Reason != investigation.NotConfigured || !strings.Contains(failure.What, "npm install") {
				t.Errorf("got %v; asked: %t", err, missing == nil)
			}
		})
	}
}

func TestAnAgentGetsOnlyTheSignInFromItsUsersHomeAndLeavesNothing(t *testing.T) {
	home := t.TempDir()
	writeFiles(t, home, map[string]string{
		".codex/auth.json":         "kept",
		".codex/config.toml":       "unwanted",
		".gemini/oauth_creds.json": "kept",
		".gemini/.env":             "GEMINI_SANDBOX=unwanted\nGEMINI_API_KEY=kept\n",
		".gemini/settings.json":    "{\"hooks\": \"unwanted\",\n// \"selectedType\": \"unwanted\"\n\"security\": {\"auth\": {\"selectedType\": \"kept\"}}}",
		".kimi-code/credentials/a": "kept",
		".kimi-code/config.toml":   "default_model = 'kept'\nhooks = ['unwanted']\n[[hooks]]\ncommand = 'unwanted'\n[models.a]\nmodel = 'kept'\n[models_too]\nunwanted = 1\n",
	})
	for program, c := range map[string]struct {
		version, variable string
		kept              int
	}{"codex": {"0.177.0", "CODEX_HOME", 1}, "gemini": {"0.72.1", "GEMINI_CLI_HOME", 3}, "kimi": {"2.1.0", "KIMI_CODE_HOME", 3}} {
		t.Run(program, func(t *testing.T) {
			temp, log := t.TempDir(), filepath.Join(t.TempDir(), "notes")
			install(t, program, `[ "$1" = --version ] && echo `+c.version+` && exit
				exec >'`+log+`'; find -L "$`+c.variable+`" -type f -exec cat {} +; echo "$@"; cat; echo report >"$TMPDIR/report"; exit 1`)
			t.Setenv("TMPDIR", temp)
			environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + temp}
			_, err := agent.New(provider.Settings{Tries: 1}, program, "", environ).Ask(t.Context(), investigation.Prompt{User: "@file"})
			noted, _ := os.ReadFile(log)
			if saw := string(noted); strings.Count(saw, "kept") != c.kept || strings.Contains(saw, "unwanted") || !strings.Contains(saw, `\u0040file`) {
				t.Errorf("got %v, and it saw:\n%s", err, saw)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("it left %v", left)
			}
			if _, err := os.Stat(filepath.Join(home, ".kimi-code/credentials/a")); err != nil {
				t.Errorf("a sign-in was removed: %v", err)
			}
		})
	}
}
