package repair_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// stoppedLinter is stopped as it runs, and so takes the patch for broken.
type stoppedLinter struct {
	repair.Runner
	stop func()
}

func (s stoppedLinter) Lint(context.Context, []string) (repair.Lint, error) {
	s.stop()
	return repair.Lint{Broken: "signal: killed"}, nil
}

func TestAnInterruptedRepairIsTakenUpAndDelivered(t *testing.T) {
	b := newBench(t, "cheat_python")
	b.git("branch", "inquest")
	f := b.reproduce("test_is_empty")("test_is_empty")
	b.check(b.NextPatch(t.Context(), f, nil))

	ctx, stop := context.WithCancel(t.Context())
	runner := b.Runner
	b.Runner = stoppedLinter{runner, stop}
	err := b.Verify(ctx, f, 1, settings.DefaultPolicy().EditLimits, time.Minute)
	if b.Runner = runner; !errors.Is(err, context.Canceled) || f.Record.Patches[0].Outcome != "" {
		t.Fatalf("got %q and %v, want no outcome", f.Record.Patches[0].Outcome, err)
	}

	b.verify(f)
	b.check(b.Conclude(t.Context(), f, 0))
	if r := f.Record; r.Outcome != repairs.Verified || r.Branch != "inquest-fix-test_is_empty" {
		t.Errorf("got %s on %q: %s", r.Outcome, r.Branch, r.Why)
	}
}
