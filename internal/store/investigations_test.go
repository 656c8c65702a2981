package store

import (
	"sync"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func (f *fixture) claim(change func(*Claim)) (Investigation, Origin) {
	f.Helper()
	c := Claim{Subject: investigation.Subject{Run: "r1"}, Key: "key", Rules: "rules/1", StartedBy: "test", Now: epoch}
	change(&c)
	inv, origin, err := f.snapshot().Claim(f.Context(), c)
	f.check(err)
	return inv, origin
}

func by(workflow string) func(*Claim) {
	return func(c *Claim) { c.Owner = Owner{workflow, workflow + "-run"} }
}

func (f *fixture) saveStage(inv Investigation, name investigation.StageName, out Output) error {
	return inv.SaveStage(f.Context(), investigation.Stage{Name: name, Status: investigation.StageDone}, out, epoch)
}

func TestConcurrentClaimsGiveOneInvestigation(t *testing.T) {
	conform(t, func(f *fixture) {
		var claims sync.WaitGroup
		for _, workflow := range []string{"a", "b", "c", "d", "e", "f"} {
			s := must(must(f.connect().Project(f.Context(), defaultRef)).Snapshot(f.Context()))
			claims.Go(func() {
				if _, _, err := s.Claim(f.Context(), Claim{Subject: investigation.Subject{Run: "r1"}, Key: "key", Owner: Owner{workflow, "run"}, Now: epoch}); err != nil {
					f.Error(err)
				}
			})
		}
		claims.Wait()
		want(f, "investigations", f.count("investigations"), 1)
	})
}

func TestANewKeyOrAskingAgainMakesALinkedRevision(t *testing.T) {
	conform(t, func(f *fixture) {
		first, _ := f.claim(by("a"))
		second, _ := f.claim(func(c *Claim) { c.Key = "more uploads" })
		again := func(c *Claim) { by("b")(c); c.Key, c.Again = "more uploads", true }
		third, _ := f.claim(again)
		retried, _ := f.claim(again)

		want(f, "second", second.Previous, first.ID)
		want(f, "third", third.Previous, second.ID)
		want(f, "revision", third.Revision, 3)
		want(f, "a retried activity", retried.ID, third.ID)
		want(f, "the page after the third", must(f.project.Investigations(f.Context(), InvestigationFilter{}, third.ID, 1))[0].ID, second.ID)
	})
}

func TestAQueuedInvestigationGoesToItsWorkflow(t *testing.T) {
	conform(t, func(f *fixture) {
		queued, _ := f.claim(func(*Claim) {})
		want(f, "before", queued.Status, investigation.StatusQueued)
		running, _ := f.claim(func(c *Claim) { c.Owner, c.Key = Owner{queued.WorkflowID, "run"}, "an upload came in between" })
		want(f, "id", running.ID, queued.ID)
		want(f, "after", running.Status, investigation.StatusRunning)
		want(f, "open", len(must(f.store.OpenInvestigations(f.Context()))), 1)
	})
}

func TestAnIdempotencyKeyRepeatsItsAnswerAndFitsOneRequest(t *testing.T) {
	conform(t, func(f *fixture) {
		keyed := func(c *Claim) { c.Idempotency, c.Again = Idempotency{"k", "request"}, true }
		first, _ := f.claim(keyed)
		second, origin := f.claim(keyed)
		want(f, "id", second.ID, first.ID)
		want(f, "origin", origin, Repeated)
		_, _, err := f.snapshot().Claim(f.Context(), Claim{Idempotency: Idempotency{"k", "another"}})
		f.wantError(err, flake.ErrConflict)
	})
}

func TestAFormerOwnerIsFencedOff(t *testing.T) {
	conform(t, func(f *fixture) {
		old, _ := f.claim(by("old"))
		ended := must(old.End(f.Context(), investigation.StatusTerminated, "gone", epoch))
		taken := must(ended.TakeOver(f.Context(), Owner{"new", "run"}, "test"))
		want(f, "a second taker", must(ended.TakeOver(f.Context(), Owner{"late", "run"}, "test")).WorkflowID, "new")

		f.wantError(f.saveStage(old, investigation.StageBrief, Output{}), flake.ErrConflict)
		want(f, "the old owner's end", must(old.End(f.Context(), investigation.StatusFailed, "", epoch)).Status, investigation.StatusRunning)
		done := must(taken.End(f.Context(), investigation.StatusCompleted, "", epoch))
		must(taken.End(f.Context(), investigation.StatusCompleted, "", epoch))
		want(f, "provenance rows", f.count("provenance"), 2)
		want(f, "taking over a complete one", must(done.TakeOver(f.Context(), Owner{}, "test")).Status, investigation.StatusCompleted)
	})
}

func TestStagesRepeatSafelyAndEvidenceStaysFrozen(t *testing.T) {
	conform(t, func(f *fixture) {
		inv, _ := f.claim(by("a"))
		finding := flake.Finding{Test: flake.NewTest("", "s", "a"), Verdict: flake.Flaky, Evidence: []flake.Evidence{{ID: "e"}}}
		for _, branch := range []string{"first", "second"} {
			f.check(f.saveStage(inv, investigation.StageBrief, Output{Brief: branch}))
			f.check(f.saveStage(inv, investigation.StageCollect, Output{Evidence: &flake.Window{DefaultBranch: branch}}))
			f.check(f.saveStage(inv, investigation.StageVerdict, Output{Findings: []flake.Finding{finding}}))
		}
		full := must(must(inv.End(f.Context(), investigation.StatusCompleted, "", epoch)).Read(f.Context()))

		want(f, "evidence", must(inv.Evidence(f.Context())).DefaultBranch, "first")
		want(f, "brief", full.Brief, "second")
		want(f, "first stage", full.Stages[0].Name, investigation.StageCollect)
		want(f, "verdicts with their rules", f.count("verdicts WHERE rules = 'rules/1' AND verdict = 'flaky'"), 1)
		want(f, "a verdict's evidence", full.Tests[0].Evidence[0].ID, "e")
		want(f, "hash length", len(full.Provenance.EvidenceHash), 64)

		kept := []investigation.StageName{investigation.StageCollect, investigation.StageVerdict}
		fork := must(inv.Fork(f.Context(), Owner{"a", "reset"}, "test", kept, epoch))
		want(f, "forking again", must(inv.Fork(f.Context(), Owner{"a", "reset"}, "test", kept, epoch)).ID, fork.ID)
		forked := must(fork.Read(f.Context()))
		want(f, "the fork's link", forked.Previous, inv.ID)
		want(f, "the fork's stages and tests", len(forked.Stages)+len(forked.Tests), 3)
		want(f, "the fork's evidence", must(fork.Evidence(f.Context())).DefaultBranch, "first")
	})
}
