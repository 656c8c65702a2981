// Package agent asks an installed coding agent as if it were a plain model: with
// its tools off, in an empty folder, and with few of this process's variables.
package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/procgroup"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/secret"
)

// Agent is one agent's command.
type Agent struct {
	caller         provider.Caller
	program, model string
	environ        []string
}

// New returns the agent that a program's name stands for. Model may be empty.
func New(s provider.Settings, program, model string, environ []string) *Agent {
	return &Agent{provider.NewCaller(flake.Agent, s, "", 4*time.Minute), program, model, environ}
}

// Name returns the provider's name and the agent's.
func (a *Agent) Name() (string, string) { return a.caller.Name, a.program }

// Ask returns the agent's last message.
func (a *Agent) Ask(ctx context.Context, prompt flake.Prompt) (string, error) {
	return provider.Call(ctx, a.caller, func(ctx context.Context) (string, error) {
		d, ok := dialects[a.program]
		if !ok {
			return "", &provider.Error{Reason: flake.NotConfigured, What: "is not one that Inquest knows: set INQUEST_AGENT to claude, codex, gemini or kimi"}
		}
		if _, err := exec.LookPath(a.program); err != nil {
			return "", &provider.Error{Reason: flake.NotConfigured, What: a.program + " is not on the PATH: install it"}
		}
		dir, err := os.MkdirTemp("", "inquest-agent-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(dir)
		return a.run(ctx, d, d.invoke(prompt, dir), dir)
	})
}

func (a *Agent) run(ctx context.Context, d dialect, call invocation, dir string) (string, error) {
	empty := filepath.Join(dir, "empty")
	err := os.Mkdir(empty, 0o700)
	for path, content := range call.files {
		err = errors.Join(err, os.WriteFile(path, content, 0o600))
	}
	if err != nil {
		return "", err
	}
	if a.model != "" {
		call.args = slices.Insert(call.args, call.flagsAt, "--model", a.model)
	}
	env, scrub := a.variables(d)
	stdout, stderr := procgroup.Output{Limit: provider.LongestReply}, procgroup.Output{Limit: provider.LongestReply}
	cmd := exec.CommandContext(ctx, a.program, call.args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = empty, env, strings.NewReader(call.stdin), &stdout, &stderr
	if err := procgroup.Run(cmd); cmd.ProcessState == nil || ctx.Err() != nil {
		return "", err
	}

	text, status := d.read(stdout.Bytes, dir)
	e := &provider.Error{Reason: flake.ProviderFailed, What: fmt.Sprintf("%s exited with %d and no answer: `inquest doctor` shows what it says", a.program, cmd.ProcessState.ExitCode())}
	const temporaryFailure = 75
	switch {
	case status != 0:
		e = provider.StatusError(status, nil, "")
	case cmd.ProcessState.Success() && strings.TrimSpace(text) != "":
		return scrub.Replace(text), nil
	default:
		e.Transient = cmd.ProcessState.ExitCode() == temporaryFailure
	}
	e.Detail = scrub.Replace(string(stderr.Bytes) + string(stdout.Bytes))
	return "", e
}

// variables returns what any program needs and the agent's own, and what removes
// the agent's keys from its output.
func (a *Agent) variables(d dialect) (env []string, scrub *strings.Replacer) {
	common := strings.Fields("PATH HOME USER LANG TMPDIR TEMP SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA XDG_CONFIG_HOME HTTPS_PROXY HTTP_PROXY NO_PROXY SSL_CERT_FILE NODE_EXTRA_CA_CERTS")
	var pairs []string
	env = []string{} // nil would mean all
	for _, variable := range a.environ {
		name, value, _ := strings.Cut(variable, "=")
		own := slices.ContainsFunc(d.variables, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if own || slices.Contains(common, strings.ToUpper(name)) {
			env = append(env, variable)
		}
		if own && secret.IsName(name) && len(value) >= provider.ShortestKey {
			pairs = append(pairs, value, secret.Masked)
		}
	}
	return env, strings.NewReplacer(pairs...)
}
