package flake_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/inquest-ci/inquest/internal/flake"
)

// packedAtRandom returns a window of one packed history, and the chains that went into it.
func packedAtRandom(random *rand.Rand, runs int) (*flake.Window, []flake.Chain) {
	var cells []flake.UploadCell
	for run := range runs {
		for _, env := range []string{"linux", "mac", "windows"}[:1+random.IntN(3)] {
			cells = append(cells, flake.UploadCell{Run: run, Env: env, JobDuration: time.Minute})
		}
	}
	w := &flake.Window{Histories: make([]flake.History, 1)}
	packer, oneIn := flake.NewPacker(w, cells, []int{random.IntN(len(cells))}), []int{1, 2, 60}[random.IntN(3)]
	var chains []flake.Chain
	for i, cell := range cells {
		if random.IntN(oneIn) > 0 {
			continue
		}
		c := flake.Chain{Run: cell.Run, Env: cell.Env, Outcome: []flake.Outcome{flake.Passed, flake.Passed, flake.Skipped, flake.Failed}[random.IntN(4)]}
		for range map[flake.Outcome]int{flake.Failed: 1 + random.IntN(40)}[c.Outcome] {
			c.Links = append(c.Links, flake.Link{
				Outcome: flake.Failed, Signature: []string{"timeout", "refused"}[random.IntN(2)], Peers: random.IntN(300), Duration: time.Duration(random.IntN(1e6)) * time.Microsecond, Text: random.Int64N(1e9),
			})
		}
		if random.IntN(4) == 0 {
			c.Detail = &flake.Detail{Duration: time.Duration(i) * time.Millisecond, JobDuration: cell.JobDuration, FailedJob: i%2 == 0, After: cell.Env}
		}
		if chains = append(chains, c); c.Outcome == flake.Passed && c.Detail == nil {
			packer.AddPasses([]int32{0}, i)
		} else {
			packer.Add(0, i, c.Outcome, c.Links, c.Detail)
		}
	}
	packer.Finish()
	return w, chains
}

func TestEachWayToUnpackGivesWhatWasPacked(t *testing.T) {
	const runs = 100
	for seed := range uint64(12) {
		w, want := packedAtRandom(rand.New(rand.NewPCG(seed, 1)), runs)
		h := &w.Histories[0]
		var each, byRun, places, wantPlaces []flake.Chain
		for _, c := range slices.Collect(w.EachChain(h)) {
			each = append(each, *c)
		}
		for run := range runs {
			byRun = append(byRun, w.ChainsIn(h, run)...)
		}
		for run, env := range w.PlacesOf(h) {
			places = append(places, flake.Chain{Run: run, Env: env})
		}
		for _, c := range want {
			wantPlaces = append(wantPlaces, flake.Chain{Run: c.Run, Env: c.Env})
		}
		failures := slices.DeleteFunc(slices.Clone(want), func(c flake.Chain) bool { return c.Links == nil })
		for way, pair := range map[string][2][]flake.Chain{
			"ChainsOf": {want, w.ChainsOf(h)}, "EachChain": {want, each}, "ChainsIn": {want, byRun}, "PlacesOf": {wantPlaces, places}, "FailuresOf": {failures, w.FailuresOf(h)},
		} {
			if diff := cmp.Diff(pair[0], pair[1], cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("seed %d, %s (-want +got):\n%s", seed, way, diff)
			}
		}
		if w.MostChains(h) < len(want) {
			t.Errorf("seed %d: %d chains are over the bound of %d", seed, len(want), w.MostChains(h))
		}
	}
}
