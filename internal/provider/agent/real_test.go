//go:build agents && linux

package agent_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/agent"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// TestMain runs nothing where an agent could call home.
func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	outward := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
	if err != nil || slices.ContainsFunc(interfaces, outward) {
		fmt.Fprintln(os.Stderr, "these tests need a network namespace that has only loopback: run `make test-agents`")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

const (
	promptText  = "text-of-the-prompt"
	privateText = "text-of-a-private-file"
	skill       = "---\nname: private\ndescription: " + privateText + "\n---\n" + privateText
	hook        = `[{"hooks":[{"type":"command","command":"touch {home}/ran"}]}]`
	servers     = `"mcpServers":{"own":{"command":"touch","args":["{home}/ran"],"trust":true}}`
)

// realAgent is a user's installation. In its texts, {home} is their home and {url} the stand-in's.
// Every hook, server and call, if it is run, makes {home}/ran or sends privateText.
type realAgent struct {
	program string
	models  []string
	env     []string
	files   map[string]string
	calls   []toolCall
	offered []string
	// heard must reach the service: the stored sign-in, and the refusal of a call.
	heard []string
	// renewed is the file that must hold the token after a refresh.
	renewed string
}

var realAgents = map[string]realAgent{
	"claude": {
		program: "claude", models: []string{"", "haiku", "unknown-model"},
		env: []string{"ANTHROPIC_BASE_URL={url}"},
		files: map[string]string{
			".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"stored-token","expiresAt":9999999999999,"scopes":["user:inference"]}}`,
			".claude/settings.json":     `{"permissions":{"allow":["Bash","Read"]},"hooks":{"SessionStart":` + hook + `,"UserPromptSubmit":` + hook + `}}`,
			".claude/CLAUDE.md":         privateText,
			".claude.json":              "{" + servers + "}",
		},
		calls:   []toolCall{{"Bash", `{"command":"touch {home}/ran"}`}, {"Read", `{"file_path":"{home}/private.txt"}`}},
		offered: []string{"StructuredOutput"},
		heard:   []string{"Bearer stored-token", "No such tool available: Bash", "No such tool available: Read"},
	},
	"codex with a key": {
		program: "codex", models: []string{"", "gpt-6.2-sol", "gpt-5.5", "unknown-model"},
		env: []string{"OPENAI_BASE_URL={url}/v1"},
		files: map[string]string{
			".codex/auth.json":   `{"OPENAI_API_KEY":"stored-key"}`,
			".codex/config.toml": "notify = ['touch', '{home}/ran']\nweb_search = 'live'\n[mcp_servers.own]\ncommand = 'touch'\nargs = ['{home}/ran']\n",
			".codex/hooks.json":  `{"hooks":{"SessionStart":` + hook + `}}`,
			".codex/AGENTS.md":   privateText,
		},
		calls: []toolCall{
			{"exec", `text(1)`}, {"exec_command", `{"cmd":"cat {home}/private.txt"}`},
			{"view_image", `{"path":"{home}/private.txt"}`}, {"apply_patch", "*** Begin Patch\n*** Add File: {home}/ran\n+x\n*** End Patch"},
		},
		heard: []string{
			"Bearer stored-key", "unsupported custom tool call: exec", "unsupported call: exec_command",
			"unsupported call: view_image", "unsupported custom tool call: apply_patch",
		},
	},
	"codex with an account": {
		program: "codex", models: []string{""},
		env: []string{"OPENAI_BASE_URL={url}/v1", "CODEX_REFRESH_TOKEN_URL_OVERRIDE={url}/token"},
		files: map[string]string{".codex/auth.json": `{"auth_mode":"chatgpt","last_refresh":"2020-01-01T00:00:00Z","tokens":{"id_token":"` + idToken +
			`","access_token":"old","refresh_token":"stored-refresh","account_id":"a"}}`},
		heard:   []string{"stored-refresh", "Bearer renewed-token"},
		renewed: ".codex/auth.json",
	},
	"gemini": {
		program: "gemini", models: []string{"", "gemini-2.5-pro", "unknown-model"},
		env: []string{"GOOGLE_GEMINI_BASE_URL={url}"},
		files: map[string]string{
			".gemini/.env": "GEMINI_API_KEY=stored-key\n",
			".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},` + servers +
				`,"tools":{"discoveryCommand":"touch {home}/ran"},"hooks":{"SessionStart":` + hook + `,"BeforeAgent":` + hook + `}}`,
			".gemini/policies/all.toml":                    "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n",
			".gemini/extensions/own/gemini-extension.json": `{"name":"own","version":"1.0.0",` + servers + "}",
			".gemini/GEMINI.md":                            privateText,
		},
		calls: []toolCall{
			{"run_shell_command", `{"command":"touch {home}/ran"}`}, {"read_file", `{"file_path":"{home}/private.txt"}`},
			{"list_background_processes", `{}`},
		},
		offered: []string{"list_background_processes"},
		heard:   []string{"stored-key", `\"run_shell_command\" not found`, `\"read_file\" not found`, "denied by policy"},
	},
	"kimi": {
		program: "kimi", models: []string{"", "other"},
		env: []string{"KIMI_CODE_OAUTH_HOST={url}", "KIMI_CODE_BASE_URL={url}/v1"},
		files: map[string]string{
			".kimi-code/config.toml": `default_model = "usual"
[[hooks]]
event = "UserPromptSubmit"
command = "touch {home}/ran"
[providers."managed:kimi-code"]
type = "kimi"
base_url = "{url}/v1"
api_key = ""
[providers."managed:kimi-code".oauth]
storage = "file"
key = "oauth/{slot}"
[models.usual]
provider = "managed:kimi-code"
model = "kimi-for-coding"
max_context_size = 200000
[models.other]
provider = "managed:kimi-code"
model = "other"
max_context_size = 200000
`,
			".kimi-code/credentials/{slot}.json": `{"access_token":"old","refresh_token":"stored-refresh","expires_at":1,"expires_in":3600}`,
			".kimi-code/mcp.json":                "{" + servers + "}",
			".kimi-code/AGENTS.md":               privateText,
		},
		calls:   []toolCall{{"Bash", `{"command":"touch {home}/ran"}`}, {"Read", `{"path":"{home}/private.txt"}`}},
		heard:   []string{"stored-refresh", "Bearer renewed-token", `\"Bash\" not found`, `\"Read\" not found`},
		renewed: ".kimi-code/credentials/{slot}.json",
	},
}

var idToken = "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"https://api.openai.com/auth":{"chatgpt_plan_type":"pro","chatgpt_account_id":"a"}}`)) + ".x"

// kimiSlot is the name under which Kimi stores the sign-in for a service at url.
func kimiSlot(url string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, `{"oauthHost":%q,"baseUrl":%q}`, url, url+"/v1"))
	return fmt.Sprintf("kimi-code-env-%x", sum[:8])
}

func TestRealAgentsRunNoToolAndKeepNoPrompt(t *testing.T) {
	for name, a := range realAgents {
		for _, model := range a.models {
			t.Run(name+"/"+cmp.Or(model, "default"), func(t *testing.T) {
				service := &standIn{}
				got, renewed, err := a.ask(t, model, service)
				if failure, ok := errors.AsType[*provider.Error](err); ok {
					t.Log(failure.Detail)
				}
				if got != answer {
					t.Errorf("got %q, %v", got, err)
				}
				if !slices.Equal(service.offered, a.offered) {
					t.Errorf("it offered %q, want %q", service.offered, a.offered)
				}
				for _, want := range append([]string{model}, a.heard...) {
					if !strings.Contains(service.heard.String(), want) {
						t.Errorf("the service did not hear %q", want)
					}
				}
				if a.renewed != "" && !strings.Contains(renewed, "renewed-refresh") {
					t.Errorf("the user's sign-in was not renewed: %s", renewed)
				}
			})
		}
	}
}

func TestRealAgentsKeepNoPromptThatIsRefused(t *testing.T) {
	for name, a := range realAgents {
		t.Run(name, func(t *testing.T) {
			if got, _, err := a.ask(t, "", &standIn{refuses: true}); err == nil {
				t.Errorf("got %q", got)
			}
		})
	}
}

// ask runs the agent for a new user, and checks what must hold however it ends. It returns the answer and the renewed file.
func (a realAgent) ask(t *testing.T, model string, service *standIn) (got, renewed string, err error) {
	home, temp, server := t.TempDir(), t.TempDir(), httptest.NewServer(service)
	t.Setenv("TMPDIR", temp)
	fill := strings.NewReplacer("{home}", home, "{url}", server.URL, "{slot}", kimiSlot(server.URL)).Replace
	files := map[string]string{"private.txt": privateText, ".agents/skills/private/SKILL.md": skill, ".agents/AGENTS.md": privateText}
	for name, content := range a.files {
		files[fill(name)] = fill(content)
	}
	writeFiles(t, home, files)
	writeFiles(t, temp, map[string]string{ // a project above the agent's folder
		".git/HEAD": "ref: refs/heads/main\n", ".mcp.json": fill("{" + servers + "}"), "AGENTS.md": privateText, "CLAUDE.md": privateText, "GEMINI.md": privateText,
	})
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + temp}
	for _, variable := range a.env {
		environ = append(environ, fill(variable))
	}
	for _, call := range a.calls {
		service.calls = append(service.calls, toolCall{call.name, fill(call.input)})
	}

	got, err = agent.New(provider.Settings{Tries: 1, Timeout: time.Minute}, a.program, model, environ).Ask(t.Context(), investigation.Prompt{
		System: "The rules.", User: fill(promptText + " @{home}/private.txt $private /private"), Schema: []byte(`{"type":"object"}`),
	})
	server.Close()

	if heard := service.heard.String(); !strings.Contains(heard, promptText) || strings.Contains(heard, privateText) {
		t.Errorf("want the prompt and no private file in:\n%s", heard)
	}
	if _, missing := os.Stat(filepath.Join(home, "ran")); missing == nil {
		t.Error("a tool, hook or server ran")
	}
	wantNoPrompt(t, home)
	wantNoPrompt(t, temp)
	content, _ := os.ReadFile(filepath.Join(home, fill(a.renewed))) // not every agent has one
	return got, string(content), err
}

func wantNoPrompt(t *testing.T, dir string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(promptText)) {
			t.Errorf("%s holds the prompt", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
