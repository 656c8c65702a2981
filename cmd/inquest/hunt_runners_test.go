//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func TestAnOwnPatchGetsItsRunsWithOtherRunners(t *testing.T) {
	for _, name := range []string{"vitest", "jest"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOwnPatchRun(t, name, "test/cart.test.js")
		})
	}
}

// BenchmarkAnOwnPatchWithSurefire starts Maven some fifty times, which is too slow for a test.
func BenchmarkAnOwnPatchWithSurefire(b *testing.B) {
	for b.Loop() {
		wantOwnPatchRun(b, "surefire", "src/test/java/shop/ATest.java")
	}
}

// wantOwnPatchRun takes a runner's project, whose polluter runs before its victim, and patches the polluter's file.
func wantOwnPatchRun(t testing.TB, name, file string) {
	p, _ := newProject(t, must(txtar.ParseFile(filepath.Join("testdata/reruns", name+".txtar"))))
	path := filepath.Join(p.dir, file)
	must(0, os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte("TROUBLE"), []byte("SHOP"), 1), 0o600))
	fix := exec.CommandContext(p.Context(), "inquest", "fix", "--verify-only", "--runner", name, "--test", "ictim", "--runs", "2", "--budget", "1s",
		"--format", "json", "--data", filepath.Join(t.TempDir(), "data"))
	var printed bytes.Buffer
	fix.Dir, fix.Stderr, fix.Env = p.dir, &printed, append(toolchainEnv(), "TROUBLE=pollute", "SHOP="+p.dir)
	out, _ := fix.Output() // it is not verified
	var r struct {
		fixed
		EvidenceRun string `json:"evidence_run"`
	}
	if err := json.Unmarshal(out, &r); err != nil || len(r.Repairs) != 1 || r.EvidenceRun == "" {
		t.Fatalf("got %s\n%s", out, &printed)
	}
	got := r.Repairs[0]
	if got.Outcome != repairs.NeedsReview || !strings.Contains(got.Flake, "polluter") || !strings.Contains(got.Why, "has not had the check assertions_reached") ||
		!slices.ContainsFunc(got.Patches[0].Checks, func(c repairs.Check) bool { return c.Name == "suite" && c.Passed }) {
		t.Errorf("got %s\n%s", out, &printed)
	}
}
