package agent

import (
	"bytes"
	"encoding/json"
)

// Claude Code runs in its user's own home, where its sign-in is. It needs no version check:
// --tools lists all that is allowed, and a release that lacks one of these flags refuses to start.
var claude = dialect{
	variables: []string{"ANTHROPIC_", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "AWS_", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"},
	invoke:    invokeClaude,
	read:      readClaude,
}

func invokeClaude(r request) (invocation, error) {
	return invocation{
		stdin: r.prompt.Whole(),
		env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}, // or it reads the file that @path names, even with no tools
		args: append(r.modelFlag(),
			"-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--setting-sources=", "--safe-mode",
			"--disable-slash-commands", "--no-session-persistence", "--json-schema", string(r.prompt.Schema),
		),
	}, nil
}

func readClaude(stdout []byte, _ string) (string, int) {
	var reply struct {
		IsError    bool            `json:"is_error"` // whatever its subtype says
		Status     int             `json:"api_error_status"`
		Structured json.RawMessage `json:"structured_output"`
		Result     string
	}
	if json.Unmarshal(stdout, &reply) != nil || reply.IsError {
		return "", reply.Status
	}
	if bytes.HasPrefix(reply.Structured, []byte("{")) {
		return string(reply.Structured), 0
	}
	return reply.Result, 0
}
