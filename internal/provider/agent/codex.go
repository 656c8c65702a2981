package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var codex = dialect{
	variables: []string{"OPENAI_", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE", "CODEX_REFRESH_TOKEN_URL_OVERRIDE"},
	checked:   release{"@openai/codex", "0.177"},
	invoke:    invokeCodex,
	read:      readCodex,
}

// codexModel is the checked release's own default.
const codexModel = "gpt-6.3-astra"

// codexCatalog replaces the catalog of models. The built-in one gives most of them exec
// and other tools, whatever features are off.
const codexCatalog = `{"models": [{
	"slug": %q, "display_name": "Inquest", "base_instructions": %q,
	"shell_type": "disabled", "experimental_supported_tools": [],
	"visibility": "list", "priority": 1, "supported_in_api": true, "supported_reasoning_levels": [], "support_verbosity": false,
	"truncation_policy": {"mode": "tokens", "limit": 10000}
}]}`

// codexConfig turns off each remaining tool, since no one setting turns off all.
// Compression is off so that `make test-agents` can read the requests.
const codexConfig = `model_catalog_json = %q
web_search = "disabled"
project_root_markers = []
check_for_update_on_startup = false
tools.experimental_request_user_input.enabled = false
agents.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false

[features]
apps = false
browser_use = false
code_mode_host = false
computer_use = false
daemon_auto_start = false
enable_request_compression = false
goals = false
hooks = false
image_generation = false
multi_agent = false
plugins = false
shell_snapshot = false
shell_tool = false
sleep_tool = false
tool_suggest = false
unified_exec = false
view_image = false
`

func invokeCodex(r request) (invocation, error) {
	model := cmp.Or(r.model, codexModel)
	config := fmt.Sprintf(codexConfig, r.path("catalog.json"))
	if url := r.getenv("OPENAI_BASE_URL"); url != "" {
		config = "openai_base_url = " + strconv.Quote(url) + "\n" + config
	}
	// Codex reads the skill that $name names from HOME, which its launcher may need unchanged.
	r.prompt.User = strings.ReplaceAll(r.prompt.User, "$", `\u0024`)
	return invocation{
		stdin: r.prompt.Whole(),
		env:   []string{"CODEX_HOME=" + r.path("home")},
		files: map[string]string{
			"home/config.toml": config,
			"catalog.json":     fmt.Sprintf(codexCatalog, model, instruction),
			"schema.json":      string(r.prompt.Schema),
		},
		links: map[string]string{"home/auth.json": filepath.Join(r.userFolder("CODEX_HOME", ".codex"), "auth.json")},
		args: []string{
			"exec", "--model", model, "--strict-config", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral",
			"--output-schema", r.path("schema.json"), "--output-last-message", r.path("answer"), "-",
		},
	}, nil
}

func readCodex(_ []byte, dir string) (string, int) {
	answer, _ := os.ReadFile(filepath.Join(dir, "answer")) // none is no answer
	return string(answer), 0
}
