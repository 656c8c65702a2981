// Package agent asks an installed coding agent as if it were a plain model: with
// its tools off, in an empty folder, with few of this process's variables, and with
// nothing of its user's but the sign-in. No copy of the prompt outlasts the run.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Agent is one agent's command.
type Agent struct {
	caller         provider.Caller
	program, model string
	environ        []string
}

// New returns the agent that a program's name stands for. Model may be empty.
func New(s provider.Settings, program, model string, environ []string) *Agent {
	return &Agent{provider.NewCaller(settings.Agent, s, "", 4*time.Minute), program, model, environ}
}

// Name returns the provider's name and the agent's.
func (a *Agent) Name() (string, string) { return a.caller.Name, a.program }

// Ask returns the agent's last message.
func (a *Agent) Ask(ctx context.Context, prompt investigation.Prompt) (string, error) {
	return provider.Call(ctx, a.caller, func(ctx context.Context) (string, error) {
		d, ok := dialects[a.program]
		if !ok {
			return "", &provider.Error{Reason: investigation.NotConfigured, What: "is not one that Inquest knows: set INQUEST_AGENT to claude, codex, gemini or kimi"}
		}
		if _, err := exec.LookPath(a.program); err != nil {
			return "", &provider.Error{Reason: investigation.NotConfigured, What: a.program + " is not on the PATH: install it"}
		}
		dir, err := os.MkdirTemp("", "inquest-agent-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(dir)
		// Some agents read the file that @path names. The user's part is JSON, where the escape means the same.
		prompt.User = strings.ReplaceAll(prompt.User, "@", `\u0040`)
		call, err := d.invoke(request{prompt, a.model, dir, a.environ})
		if err == nil {
			err = call.place(dir)
		}
		if err != nil {
			return "", fmt.Errorf("prepare to run %s: %w", a.program, err)
		}
		return a.run(ctx, d, call, dir)
	})
}

func (a *Agent) run(ctx context.Context, d dialect, call invocation, dir string) (string, error) {
	env, scrub := a.variables(d)
	temp := filepath.Join(dir, tempFolder) // an agent may report an error there, with the prompt
	env = slices.Concat(env, call.env, []string{"TMPDIR=" + temp, "TEMP=" + temp, "TMP=" + temp})
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, a.program, args...)
		cmd.Dir, cmd.Env = filepath.Join(dir, workFolder), env
		return cmd
	}
	if d.checked != (release{}) {
		if err := a.checkVersion(ctx, command("--version"), d.checked, scrub); err != nil {
			return "", err
		}
	}

	stdout, stderr := process.Output{Limit: provider.LongestReply}, process.Output{Limit: provider.LongestReply}
	cmd := command(call.args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(call.stdin), &stdout, &stderr
	if err := process.RunGroup(cmd); cmd.ProcessState == nil || ctx.Err() != nil {
		return "", err
	}

	text, status := d.read(stdout.Bytes, dir)
	e := &provider.Error{Reason: investigation.ProviderFailed, What: fmt.Sprintf("%s exited with %d and no answer: `inquest doctor` shows what it says", a.program, cmd.ProcessState.ExitCode())}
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

// versionLine matches a version that is no pre-release, and captures its series.
var versionLine = lazy.Compile(`(?m)^(?:\S+ )?(\d+\.\d+)\.\d+\r?$`)

// checkVersion refuses any release but the checked one, since another may have tools that nothing here turns off.
// It is asked before each prompt, because agents update themselves.
func (a *Agent) checkVersion(ctx context.Context, cmd *exec.Cmd, want release, scrub *strings.Replacer) error {
	stdout, stderr := process.Output{Limit: provider.LongestReply}, process.Output{Limit: provider.LongestReply}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := process.RunGroup(cmd)
	if cmd.ProcessState == nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	if match := versionLine.FindSubmatch(stdout.Bytes); err == nil && match != nil && string(match[1]) == want.series {
		return nil
	}
	return &provider.Error{
		Reason: investigation.NotConfigured,
		What: fmt.Sprintf("%s does not report version %s, the only one whose tools are known to be off: "+
			"run `npm install -g %s@%[2]s`, or use INQUEST_MODEL_URL in place of INQUEST_AGENT", a.program, want.series, want.npmPackage),
		Detail: scrub.Replace(string(stderr.Bytes) + string(stdout.Bytes)),
	}
}

// variables returns what any program needs and the agent's own, and what removes
// the agent's keys from its output.
func (a *Agent) variables(d dialect) (env []string, scrub *strings.Replacer) {
	common := strings.Fields("PATH HOME USER LANG SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA XDG_CONFIG_HOME HTTPS_PROXY HTTP_PROXY NO_PROXY SSL_CERT_FILE NODE_EXTRA_CA_CERTS")
	var pairs []string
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
