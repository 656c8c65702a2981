package checkout

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/process"
)

// gitCall is a git command that runs none of the repository's hooks, and asks no questions.
type gitCall struct {
	dir   string
	flags []string
	env   []string
	input []byte
}

// bytes returns the command's output as it is.
func (g gitCall) bytes(ctx context.Context, args ...string) ([]byte, error) {
	options := []string{"git", "--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false"}
	cmd := process.Command(ctx, g.dir, append([]string{"GIT_TERMINAL_PROMPT=0"}, g.env...), slices.Concat(options, g.flags, args)...)
	var out, problems bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(g.input), &out, &problems
	err := process.RunGroup(cmd)
	if lines := strings.Split(strings.TrimSpace(problems.String()), "\n"); err != nil && lines[0] != "" {
		stated := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "fatal:") || strings.HasPrefix(line, "error:") })
		err = errors.New(flake.Clip(lines[max(0, stated)], 500))
	}
	return out.Bytes(), err
}

func (g gitCall) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.bytes(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// list returns the output of a command that was given -z.
func (g gitCall) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.bytes(ctx, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// plainDiff has git write a diff that it can apply, whatever the user's settings.
func plainDiff(args ...string) []string {
	return append([]string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/"}, args...)
}
