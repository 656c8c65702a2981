package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var gemini = dialect{
	variables: []string{"GEMINI_API_KEY", "GEMINI_MODEL", "GEMINI_CLI_USE_COMPUTE_ADC", "GEMINI_FORCE_", "GOOGLE_", "CODE_ASSIST_ENDPOINT"},
	checked:   release{"@google/gemini-cli", "0.72"},
	invoke:    invokeGemini,
	read:      readGemini,
}

// geminiPolicy denies every call. With no tool declared, Gemini CLI sends a list that holds one
// empty tool, which its service may refuse. So one that could do no harm stays declared: only a
// rule with no argsPattern decides what is declared, and the highest rule decides each call.
const geminiPolicy = `[[rule]]
toolName = "*"
argsPattern = ".*"
decision = "deny"
priority = 999

[[rule]]
toolName = "list_background_processes"
decision = "allow"
priority = 998

[[rule]]
toolName = "*"
decision = "deny"
priority = 997
`

// geminiSettings keeps only one of the user's settings: how they sign in.
type geminiSettings struct {
	Security struct {
		Auth struct {
			SelectedType string `json:"selectedType,omitempty"`
		} `json:"auth"`
	} `json:"security"`
	Context struct {
		MemoryBoundaryMarkers [0]string `json:"memoryBoundaryMarkers"` // none, or it reads a project above its folder
	} `json:"context"`
	Privacy struct {
		UsageStatisticsEnabled bool `json:"usageStatisticsEnabled"` // always off, since the user may have opted out
	} `json:"privacy"`
}

var (
	// geminiAuthType is matched, not decoded, because the settings may have comments.
	geminiAuthType = lazy.Compile(`(?m)^(?:\s*|[^/\n]*[{,]\s*)"selectedType"\s*:\s*"([^"]*)"`)
	geminiSignIn   = lazy.Compile(`(?m)^(?:export +)?(?:GEMINI_API_KEY|GOOGLE_\w+) *=.*$`)
)

// Gemini CLI saves every session, so it gets a home that is removed afterwards. Its sign-in is
// copied there: a refresh leaves the original valid.
func invokeGemini(r request) (invocation, error) {
	home := r.userFolder("GEMINI_CLI_HOME", "")
	files := map[string]string{"policy.toml": geminiPolicy}
	for _, name := range []string{".env", ".gemini/.env", ".gemini/settings.json", ".gemini/oauth_creds.json", ".gemini/gemini-credentials.json"} {
		content, err := readOptional(filepath.Join(home, name))
		if err != nil {
			return invocation{}, err
		}
		if content != "" {
			files[name] = content
		}
	}
	var settings geminiSettings
	if match := geminiAuthType.FindStringSubmatch(files[".gemini/settings.json"]); match != nil {
		settings.Security.Auth.SelectedType = match[1]
	}
	encoded, err := json.Marshal(settings)
	files[".gemini/settings.json"] = string(encoded)
	// It loads the nearest .env above its folder. Even an empty one here keeps it from the shared temporary folder's.
	files[".env"] = strings.Join(geminiSignIn.FindAllString(cmp.Or(files[".gemini/.env"], files[".env"]), -1), "\n")
	delete(files, ".gemini/.env")
	return invocation{
		stdin: r.prompt.Whole(),
		env:   []string{"GEMINI_CLI_HOME=" + r.dir},
		files: files,
		args:  append(r.modelFlag(), "-p", instruction, "--output-format", "json", "--policy", r.path("policy.toml"), "--skip-trust"),
	}, err
}

func readGemini(stdout []byte, _ string) (string, int) {
	var reply struct {
		Response string
		Error    *struct{ Code json.RawMessage }
	}
	if json.Unmarshal(stdout, &reply) != nil || reply.Error == nil {
		return reply.Response, 0
	}
	var status int
	if json.Unmarshal(reply.Error.Code, &status) != nil || status < 400 { // it may be an exit code, or a word
		status = 0
	}
	return "", status
}
