package ci

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// tryCount tells apart the tries of a step that Jenkins's retry or CircleCI's automatic rerun repeats,
// which have the same variables. A try follows one that did not pass if both ran the same command
// in the same folder with the same environment. Anything else may be another cell of a matrix.
type tryCount struct {
	earlier int64
	path    string
}

// countTry notes this try in a file, which stays until one passes.
func countTry(o gateOptions, env variables) tryCount {
	system, _ := detectSystem(env)
	if o.origin.Attempt != 0 || system.Run.ID == "" || env("JENKINS_URL")+env("CIRCLECI") == "" {
		return tryCount{}
	}
	dir, _ := os.Getwd() // it only tells steps apart
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"_", "OLDPWD", "SHLVL", "JENKINS_NODE_COOKIE", "JENKINS_SERVER_COOKIE", "HUDSON_COOKIE"}, name)
	})
	slices.Sort(environment)
	step := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %v", dir, environment, o.paths, o.command, o.origin))
	t := tryCount{path: filepath.Join(os.TempDir(), fmt.Sprintf("inquest-tries-%x", step[:12]))}
	text, _ := os.ReadFile(t.path)                                           // there is none at the first try
	t.earlier, _ = strconv.ParseInt(string(text), 10, 64)                    // likewise
	_ = os.WriteFile(t.path, strconv.AppendInt(nil, t.earlier+1, 10), 0o600) // without it the next try clashes, and the failure stands
	return t
}

func (t tryCount) forget() {
	if t.path != "" {
		_ = os.Remove(t.path) // the system clears what is left
	}
}
