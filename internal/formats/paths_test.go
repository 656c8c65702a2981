package formats_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/formats"
)

func TestAListOfPathsReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{
		"a/b c.py\né.py",
		"\uFEFF./a/b c.py \r\n\r\ne\u0301.py\r\n",
		"a\\b c.py\ré.py\r",
		"a/b c.py\x00é.py\x00",
		"a/b c.py\n\"\\303\\251.py\"\n",
	} {
		if got, err := formats.ReadPaths("list", strings.NewReader(text)); err != nil || !slices.Equal(got, []string{"a/b c.py", "é.py"}) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	if _, err := formats.ReadPaths("list", strings.NewReader("diff --git a/x b/x\n")); err == nil {
		t.Error("a patch was read as a list")
	}
}
