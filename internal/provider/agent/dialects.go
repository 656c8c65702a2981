package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/inquest-ci/inquest/internal/flake"
)

// dialect is how one agent is run with no tools, and how it answers.
type dialect struct {
	// variables are the prefixes of those that it signs in with.
	variables []string
	// invoke may place files in dir, which is not the folder that the agent runs in.
	invoke func(prompt flake.Prompt, dir string) invocation
	// read returns the answer, or the HTTP status that the agent's service failed with.
	read func(stdout []byte, dir string) (text string, status int)
}

type invocation struct {
	args    []string
	flagsAt int // where in args another flag may go
	stdin   string
	files   map[string][]byte
}

var dialects = map[string]dialect{
	"claude": {[]string{"ANTHROPIC_", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_", "AWS_", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"}, invokeClaude, readClaude},
	"codex":  {[]string{"OPENAI_", "CODEX_"}, invokeCodex, readCodex},
	"gemini": {[]string{"GEMINI_", "GOOGLE_"}, invokeGemini, readGemini},
	"kimi":   {[]string{"KIMI_", "MOONSHOT_"}, invokeKimi, readKimi},
}

func invokeClaude(prompt flake.Prompt, _ string) invocation {
	return invocation{stdin: prompt.Whole(), args: []string{
		"-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--setting-sources=", "--json-schema", string(prompt.Schema),
	}}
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

// Codex's read-only sandbox still runs commands, so the shell is removed as well.
func invokeCodex(prompt flake.Prompt, dir string) invocation {
	schema := filepath.Join(dir, "schema.json")
	return invocation{stdin: prompt.Whole(), files: map[string][]byte{schema: prompt.Schema}, flagsAt: 1, args: []string{
		"exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral", "-c", "features.shell_tool=false", "-c", "features.unified_exec=false",
		"--output-schema", schema, "--output-last-message", filepath.Join(dir, "answer"), "-",
	}}
}

func readCodex(_ []byte, dir string) (string, int) {
	answer, _ := os.ReadFile(filepath.Join(dir, "answer")) // none is no answer
	return string(answer), 0
}

// Gemini's plan mode approves its own plan, so a policy denies every tool.
func invokeGemini(prompt flake.Prompt, dir string) invocation {
	policy := filepath.Join(dir, "policy.toml")
	return invocation{
		stdin: prompt.Whole(), files: map[string][]byte{policy: []byte("[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n")},
		args: []string{"-p", "Reply with the JSON alone.", "--output-format", "json", "--policy", policy, "--skip-trust"},
	}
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

// Kimi approves every tool by itself, so it is given an agent that has none.
func invokeKimi(prompt flake.Prompt, dir string) invocation {
	file := filepath.Join(dir, "agent.md")
	return invocation{
		files: map[string][]byte{file: []byte("---\ndescription: Answers in JSON, with no tools\ntools: []\n---\nReply with the JSON alone.\n")},
		args:  []string{"-p", prompt.Whole(), "--output-format", "stream-json", "--agent-file", file},
	}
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
