package formats

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// packageForms each match a package's name and then its version.
var packageForms = []*lazy.Regexp{
	lazy.Compile(`(?m)^(?: *- )?(\w[\w.-]*)(?:\[[^\]]*\])? *={1,3} *(\d[\w.+!-]*)`),                     // pip freeze, requirements.txt, conda
	lazy.Compile(`(?m)^name = "([^"]+)"\nversion = "([^"]+)"`),                                          // Cargo, Poetry and uv
	lazy.Compile(`"(?:[^"]*/)?node_modules/([^"]+)": *\{(?:\s*"name":[^,]+,)?\s*"version": *"([^"]+)"`), // npm
	lazy.Compile(`"name": *"([^"/@]+/[^"]+)",\s*"version": *"([^"]+)"`),                                 // Composer
	lazy.Compile(`(?m)^"?(@?[^@\s"]+)@.*:\n  version:? "?([^"\s]+)`),                                    // Yarn
	lazy.Compile(`(?m)^  '?/?(@?[^@\s']+)@(\d[^:('\s]*)`),                                               // pnpm
	lazy.Compile(`(?m)^    ([\w.-]+) \((\d[^)]*)\)$`),                                                   // Bundler
	lazy.Compile(`(?m)^(?:require |\t)?(\w[\w.-]*\.\w+(?:/\S+)?) (v\d[^\s/]*)(?:\s|\z)`),                // Go
	lazy.Compile(`(?m)^([\w.-]+:[\w.-]+):([^=\s]+)=`),                                                   // Gradle
}

// ReadPackages reads a lock file, or what pip freeze or go list -m all prints. A package with several versions has them all.
func ReadPackages(name string, r io.Reader) (flake.Packages, error) {
	const limit, most = 64 << 20, 20_000
	in, err := openText(r, limit, new(strayBytes))
	var all []byte
	if err == nil {
		all, err = io.ReadAll(in)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// The form with the most matches is the file's. Another may match a setting at its top.
	var matches [][]string
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(all))
	for _, form := range packageForms {
		if found := form.FindAllStringSubmatch(text, most+1); len(found) > 0 && len(found) >= len(matches) {
			matches = found
		}
	}
	switch {
	case len(matches) == 0 && strings.TrimSpace(text) != "":
		return nil, flake.Errorf(flake.ErrInvalid, "%s names no package with a version: give a lock file, or the output of pip freeze", name)
	case len(matches) > most:
		return nil, flake.Errorf(flake.ErrInvalid, "%s names more than %d packages: give the lock file of one project", name, most)
	}
	versions, packages := map[string][]string{}, flake.Packages{}
	for _, m := range matches {
		versions[m[1]] = append(versions[m[1]], m[2])
	}
	for name, all := range versions {
		slices.Sort(all)
		packages[flake.Clip(name, 200)] = flake.Clip(strings.Join(slices.Compact(all), ", "), 200)
	}
	return packages, nil
}
