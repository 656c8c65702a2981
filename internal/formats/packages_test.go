package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/formats"
)

func TestPackagesAreReadFromEachKindOfList(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# frozen\r\nscipy==1.12.0\r\ndask[array]==2024.1 \\\r\n    --hash=sha256:ab\r\nown @ git+https://ann:pw@host/own\r\n": "map[dask:2024.1 scipy:1.12.0]",
		"\xff\xfea\x00=\x00=\x001\x00\r\x00\n\x00":                           "map[a:1]",
		"dependencies:\n  - python=3.12.1=h1\n":                              "map[python:3.12.1]",
		"version = 4\n\n[[package]]\nname = \"rand\"\nversion = \"0.8.5\"\n": "map[rand:0.8.5]",
		`{"packages":{"":{"name":"shop","version":"1"},"node_modules/@a/b":{"version":"2.0.0"},"node_modules/c/node_modules/@a/b":{"version":"1.0.0"}}}`: "map[@a/b:1.0.0, 2.0.0]",
		`{"packages": [{"name": "psr/log", "version": "3.0.0"}]}`:                                  "map[psr/log:3.0.0]",
		"\"@a/b@^1\", \"@a/b@^1.1\":\n  version \"1.2.0\"\n\nc@npm:^2:\n  version: 2.0.1\n":        "map[@a/b:1.2.0 c:2.0.1]",
		"packages:\n\n  '@a/b@1.2.0':\n    resolution: {}\n  c@2.0.1(d@1.0.0):\n":                  "map[@a/b:1.2.0 c:2.0.1]",
		"GEM\n  specs:\n    rack (3.0.8)\n      base64 (>= 0.1)\n":                                 "map[rack:3.0.8]",
		"go.example/a v1.2.0 h1:x=\ngo.example/a v1.1.0/go.mod h1:y=\n":                            "map[go.example/a:v1.2.0]",
		"module shop\n\nrequire (\n\tgo.example/a v1.2.0\n\tgopkg.in/b.v3 v3.0.1 // indirect\n)\n": "map[go.example/a:v1.2.0 gopkg.in/b.v3:v3.0.1]",
		"org.slf4j:slf4j-api:2.0.9=compileClasspath\nempty=\n":                                     "map[org.slf4j:slf4j-api:2.0.9]",
		"scipy>=1.11\n": "list names no package with a version: give a lock file, or the output of pip freeze",
	} {
		packages, err := formats.ReadPackages("list", strings.NewReader(text))
		got := fmt.Sprint(packages)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
