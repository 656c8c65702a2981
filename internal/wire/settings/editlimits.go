package settings

import (
	"path"
	"regexp"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// EditLimits say which patches a person must review, however well they work.
type EditLimits struct {
	ProtectedPaths    []string `json:"protected_paths" required:"false" maxItems:"1000" doc:"Files or folders, from the top of the repository, that no verified patch touches. * stands for any text."`
	ForbiddenPatterns []string `json:"forbidden_patterns" required:"false" maxItems:"1000" doc:"Regular expressions, in Go's syntax, that no line added by a verified patch matches."`
	MaxPatchLines     int      `json:"max_patch_lines" required:"false" minimum:"1" doc:"The most lines that a verified patch adds and removes; at first, 100."`
}

// Protecting returns the protected path, if any, that covers a file.
func (l EditLimits) Protecting(file string) (pattern string, ok bool) {
	for _, pattern := range l.ProtectedPaths {
		if clean := strings.TrimPrefix(path.Clean(pattern), "/"); clean == "." || flake.Wildcard(clean, file) || flake.Wildcard(clean+"/*", file) {
			return pattern, true
		}
	}
	return "", false
}

func (l EditLimits) check() error {
	for _, pattern := range l.ProtectedPaths {
		if err := flake.CheckLabel("protected path", pattern); err != nil {
			return err
		} else if pattern == "" {
			return flake.Errorf(flake.ErrInvalid, "a protected path is empty: name a file or a folder")
		}
	}
	for _, pattern := range l.ForbiddenPatterns {
		if err := flake.CheckLabel("forbidden pattern", pattern); err != nil {
			return err
		} else if _, err := regexp.Compile(pattern); err != nil {
			return flake.Errorf(flake.ErrInvalid, "the forbidden pattern %q is no regular expression (%w): put a backslash before each bracket or dot that stands for itself", pattern, err)
		} else if pattern == "" {
			return flake.Errorf(flake.ErrInvalid, "a forbidden pattern is empty: give a regular expression")
		}
	}
	return nil
}
