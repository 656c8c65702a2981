package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

var dialects = map[string]dialect{"claude": claude, "codex": codex, "gemini": gemini, "kimi": kimi}

// dialect is how one agent is run with no tools, and how it answers.
type dialect struct {
	// variables are the prefixes of those that it signs in with.
	variables []string
	// checked, if set, is the only release that may be given a prompt.
	checked release
	invoke  func(request) (invocation, error)
	// read returns the answer, or the HTTP status that the agent's service failed with.
	read func(stdout []byte, dir string) (text string, status int)
}

// release is an npm package's major and minor version. `make test-agents` checks it.
type release struct{ npmPackage, series string }

const (
	instruction = "Reply with the JSON alone."
	// An agent runs in workFolder, and has tempFolder as its temporary one. Both are in a request's dir.
	workFolder, tempFolder = "empty", "tmp"
)

// request is what one run is made from.
type request struct {
	prompt  investigation.Prompt
	model   string // may be empty
	dir     string // private, and removed after the run
	environ []string
}

func (r request) path(name string) string { return filepath.Join(r.dir, name) }

func (r request) modelFlag() []string {
	if r.model == "" {
		return nil
	}
	return []string{"--model", r.model}
}

func (r request) getenv(name string) string {
	for _, variable := range slices.Backward(r.environ) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// userFolder returns the folder that a variable names, or else one in the user's home.
// For a user who has no home, it is one with no sign-in.
func (r request) userFolder(variable, inHome string) string {
	home := cmp.Or(r.getenv("HOME"), r.getenv("USERPROFILE"), r.path(workFolder))
	return cmp.Or(r.getenv(variable), filepath.Join(home, inHome))
}

// invocation is one run. The keys of files and links are paths within the request's dir.
type invocation struct {
	args, env []string
	stdin     string
	files     map[string]string
	// links lead to a sign-in whose refresh must reach the original, since it ends the old token.
	links map[string]string
}

// place makes the run's folders, its files, and those of its links that lead somewhere.
func (call invocation) place(dir string) error {
	err := errors.Join(os.Mkdir(filepath.Join(dir, workFolder), 0o700), os.Mkdir(filepath.Join(dir, tempFolder), 0o700))
	for name, content := range call.files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	for name, target := range call.links {
		if _, missing := os.Stat(target); missing == nil {
			absolute, failure := filepath.Abs(target)
			err = errors.Join(err, failure, os.Symlink(absolute, filepath.Join(dir, name)))
		}
	}
	return err
}

// readOptional reads a missing file as empty, and a folder too: .env may be a Python environment.
func readOptional(path string) (string, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return "", nil
	}
	content, err := os.ReadFile(path)
	return string(content), err
}
