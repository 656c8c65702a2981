package formats

import (
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/inquest-ci/inquest/internal/flake"
)

// ReadPaths reads a list of files, one to a line, as `git diff --name-only`
// writes it. Paths come out with forward slashes.
func ReadPaths(name string, r io.Reader) ([]string, error) {
	const limit = 16 << 20
	in, err := openText(r, limit, new(strayBytes)) // a path that is not UTF-8 then explains nothing
	var text []byte
	if err == nil {
		text, err = io.ReadAll(in)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	paths := []string{}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' || r == 0 }) {
		if strings.HasPrefix(line, "diff --git ") {
			return nil, flake.Errorf(flake.ErrInvalid, "%s: this is a patch, not a list of files: make it with `git diff --name-only`", name)
		}
		line = strings.TrimSpace(line)
		if unquoted, err := strconv.Unquote(line); err == nil && line[0] == '"' { // git's way with unusual characters
			line = unquoted
		}
		if line != "" {
			paths = append(paths, path.Clean(norm.NFC.String(strings.ReplaceAll(strings.ToValidUTF8(line, "?"), `\`, "/"))))
		}
	}
	return paths, nil
}
