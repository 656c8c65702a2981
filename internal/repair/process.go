package repair

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/procgroup"
	"github.com/inquest-ci/inquest/internal/secret"
)

// Command is a program to run in a folder, without Inquest's own variables.
func Command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), isOurs), env...)
	return cmd
}

// Exec runs a Command, and returns the start of all that it printed. A program that
// fails or is stopped is no error.
func Exec(ctx context.Context, dir string, env []string, args ...string) (output []byte, ok bool, err error) {
	cmd, printed := Command(ctx, dir, env, args...), procgroup.Output{Limit: 64 << 20}
	cmd.Stdout, cmd.Stderr = &printed, &printed
	err = procgroup.Run(cmd)
	if cmd.ProcessState == nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, false, err
	}
	return printed.Bytes, err == nil, nil
}

// isOurs also covers git's, which would point a test's git at the user's own checkout.
func isOurs(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "INQUEST_") || strings.HasPrefix(name, "TEMPORAL_") || strings.HasPrefix(name, "ANTHROPIC_") || slices.Contains(strings.Fields(`
		GEMINI_API_KEY SERPAPI_API_KEY BROWSERBASE_API_KEY TABPFN_API_KEY ELEVENLABS_API_KEY SENTRY_DSN GITHUB_TOKEN GH_TOKEN
		CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY GOOGLE_API_KEY KIMI_API_KEY MOONSHOT_API_KEY
		GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY`), name)
}

// Unrunnable is the error for tests that cannot be run. A workflow's history holds
// no output, so that is kept apart for whoever is watching.
type Unrunnable struct{ Why, Output string }

func (u *Unrunnable) Error() string { return u.Why }

// Is makes the error one that is not retried.
func (u *Unrunnable) Is(kind error) bool { return kind == flake.ErrInvalid }

// AsUnrunnable finds that kind of error.
func AsUnrunnable(err error) (*Unrunnable, bool) { return errors.AsType[*Unrunnable](err) }

// CannotRun returns an *Unrunnable with the end of some output.
func CannotRun(why string, output []byte) error {
	const shown = 3000
	return &Unrunnable{why, secret.Mask(strings.ToValidUTF8(string(output[max(0, len(output)-shown):]), ""))}
}

// keepBusy loads every processor until stop is called.
func keepBusy() (stop func()) {
	var stopped atomic.Bool
	for range runtime.NumCPU() {
		go func() {
			for !stopped.Load() {
				runtime.Gosched() // to this process's other work only
			}
		}()
	}
	return func() { stopped.Store(true) }
}

// Exists reports whether there is a file or folder at a path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
