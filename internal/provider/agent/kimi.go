package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var kimi = dialect{
	variables: []string{"KIMI_API_KEY", "KIMI_BASE_URL", "KIMI_MODEL_", "KIMI_CODE_BASE_URL", "KIMI_CODE_OAUTH_HOST", "MOONSHOT_"},
	checked:   release{"@moonshot-ai/kimi-code", "2.1"},
	invoke:    invokeKimi,
	read:      readKimi,
}

// Kimi approves every tool by itself, so it is given an agent that has none. It saves every
// session and runs its user's hooks, so it gets a home that is removed afterwards.
func invokeKimi(r request) (invocation, error) {
	own := r.userFolder("KIMI_CODE_HOME", ".kimi-code")
	config, err := readOptional(filepath.Join(own, "config.toml"))
	return invocation{
		env: []string{"KIMI_CODE_HOME=" + r.path("home"), "KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_DISABLE_TELEMETRY=1"},
		files: map[string]string{
			"home/config.toml": kimiModels(config),
			"agent.md":         "---\ndescription: Answers in JSON, with no tools\ntools: []\n---\n" + instruction + "\n",
		},
		links: map[string]string{
			"home/credentials": filepath.Join(own, "credentials"),
			"home/oauth":       filepath.Join(own, "oauth"), // the lock around a refresh
		},
		args: append(r.modelFlag(),
			"-p", r.prompt.Whole(), "--output-format", "stream-json", "--agent-file", r.path("agent.md"), "--skills-dir", r.path(workFolder),
		),
	}, err
}

var (
	kimiModelTable   = lazy.Compile(`^\[\s*(providers|models)\s*[.\]]`)
	kimiDefaultModel = lazy.Compile(`^default_model\s*=`)
)

// kimiModels keeps a config's default model and its tables of providers and models. It reads
// TOML by lines, as Kimi writes it, so models that are written as inline tables are lost.
func kimiModels(config string) string {
	var kept strings.Builder
	var table string
	for line := range strings.Lines(config) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "[") {
			table = trimmed
		}
		if kimiModelTable.MatchString(table) || table == "" && kimiDefaultModel.MatchString(trimmed) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func readKimi(stdout []byte, _ string) (text string, _ int) {
	for line := range bytes.Lines(stdout) {
		var message struct{ Role, Content string }
		if json.Unmarshal(line, &message) == nil && message.Role == "assistant" {
			text = cmp.Or(message.Content, text)
		}
	}
	return text, 0
}
