package process

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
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
	cmd, printed := Command(ctx, dir, env, args...), Output{Limit: 64 << 20}
	cmd.Stdout, cmd.Stderr = &printed, &printed
	err = RunGroup(cmd)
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
