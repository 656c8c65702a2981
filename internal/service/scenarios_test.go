package service_test

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

var project = flake.ProjectRef{Org: flake.DefaultOrg, Project: flake.DefaultProject}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// investigate runs the stages that the rules decide, as a workflow would.
func investigate(t *testing.T, s *system, run string) investigation.Investigation {
	t.Helper()
	snapshot := must(must(s.Store.Project(t.Context(), project)).Snapshot(t.Context()))
	inv, _, err := snapshot.Claim(t.Context(), store.Claim{Subject: investigation.Subject{Run: run}, Rules: rules.Version, Owner: store.Owner{WorkflowID: "w", RunID: run}})
	if err == nil {
		_, err = s.Investigations.Collect(t.Context(), inv)
	}
	if err == nil {
		_, err = s.Investigations.Judge(t.Context(), inv)
	}
	if err != nil {
		t.Fatal(err)
	}
	return must(inv.Read(t.Context()))
}

func TestSharedScenariosInShuffledOrder(t *testing.T) {
	dir := testenv.Shared(t, "scenarios")
	lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, "expected.tsv"))))), "\n")
	for _, line := range lines[1:] {
		cells := strings.Split(line, "\t")
		file, test, verdicts, trait, firstBad, lastRun, decision := cells[0], flake.NewTest("", cells[1], cells[2]), cells[3], cells[4], cells[5], cells[6], cells[7]
		t.Run(file, func(t *testing.T) {
			rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, file))))).ReadAll())
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
			var shuffled bytes.Buffer
			if err := csv.NewWriter(&shuffled).WriteAll(rows); err != nil {
				t.Fatal(err)
			}
			s := newService(t)
			must(s.Import(t.Context(), project, file, &shuffled))

			findings := must(s.Report(t.Context(), project, evidence.View{}, true)).Tests
			f := findings[slices.IndexFunc(findings, func(f flake.Finding) bool { return f.ID == test.ID })]
			if !slices.Contains(strings.Split(verdicts, "|"), string(f.Verdict)) ||
				trait != "" && !f.Has(flake.Trait(trait)) || firstBad != "" && f.FirstBadCommit != firstBad {
				t.Errorf("got %s %v %s (%s), want %s %s %s", f.Verdict, f.Traits, f.FirstBadCommit, f.Why, verdicts, trait, firstBad)
			}
			if got := flake.WorstFailures(investigate(t, s, lastRun).Failures)[test.ID]; decision != "" && string(got.Decision) != decision {
				t.Errorf("got %s (%s), want %s", got.Decision, got.Why, decision)
			}
		})
	}
}

func TestAnInvestigationOutlivesAChangeOfRules(t *testing.T) {
	s := newService(t)
	must(s.Import(t.Context(), project, "history.csv", strings.NewReader("run,test,outcome\n1,a,failed\n")))
	judge := func(askedOf string) (investigation.Investigation, error) {
		snapshot := must(must(s.Store.Project(t.Context(), project)).Snapshot(t.Context()))
		inv, _, err := snapshot.Claim(t.Context(), store.Claim{Subject: investigation.Subject{Run: "1"}, Key: askedOf, Rules: askedOf, Owner: store.Owner{WorkflowID: askedOf, RunID: askedOf}})
		must(0, err)
		must(s.Investigations.Collect(t.Context(), inv))
		_, err = s.Investigations.Judge(t.Context(), inv)
		return must(must(snapshot.Investigation(t.Context(), inv.ID)).Read(t.Context())), err
	}
	if inv, err := judge("inquest-rules/0"); err != nil || inv.Rules != rules.Version || len(inv.Tests) != 1 {
		t.Errorf("asked of older rules: got %q, %d verdicts and %v", inv.Rules, len(inv.Tests), err)
	}
	if inv, err := judge(rules.Version + "0"); err == nil || flake.Permanent(err) || len(inv.Tests) != 0 {
		t.Errorf("asked of newer rules: got %d verdicts and %v", len(inv.Tests), err)
	}
}
