package repairs_test

import (
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func TestARepairThatHasLongBeenSilentIsNotRunning(t *testing.T) {
	running := repairs.Repair{UpdatedAt: time.Unix(0, 0), Patches: []repairs.Patch{{}}}
	for silence, want := range map[time.Duration]repairs.Proof{time.Hour: repairs.CouldNotVerify, 3 * repairs.Pulse: ""} {
		if got := running.AsOf(running.UpdatedAt.Add(silence)); got.Outcome != want || got.Patches[0].Outcome != want || running.Patches[0].Outcome != "" {
			t.Errorf("after %s: got %+v", silence, got)
		}
	}
}
