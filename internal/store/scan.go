package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// scan finds some tests' outcomes in the packed uploads. It reads each env from
// the newest upload backwards, and stops when the tests' windows are full, so its
// cost does not grow with the history behind them.
type scan struct {
	Snapshot
	tests         []Test
	start, asOf   time.Time
	depth         Depth
	defaultBranch string

	// watchers says which of the tests care about a test id. A run error has no
	// passes of its own, so it also watches the tests that it would have stopped.
	watchers map[int64][]int
	others   map[int64][]Test // the other names of a renamed test

	// These are by id, and all envs share them under the lock.
	mu      sync.Mutex
	runs    map[int64]*storedRun
	rosters map[int64]scannedRoster

	uploads []*scannedUpload // those with a result in the window
	chains  []int            // how many each test has
	before  map[int64]bool   // the tests that ran just before the wanted ones
}

type scannedRoster struct {
	hits []hit
	ids  []int64 // kept only for details
}

// hit is a wanted test's place in a roster. A place of -1 means that the test is
// a run error that did not occur.
type hit struct {
	test, place int32
	id          int64 // of the name that it has there
}

type scannedUpload struct {
	id, runID, rosterID       int64
	startedAt, attempt, rerun int64
	env, job, shard           string
	imported                  bool
	tags                      map[string]string
	run                       *storedRun
	scannedRoster
	// These are as they are stored, until the upload is taken. Then outcomes has one for each of its
	// roster's hits, or 0 where the window has no room, and details is what readDetails gave.
	outcomes, details []byte
	jobDuration       time.Duration
}

func (s Snapshot) scan(ctx context.Context, tests []Test, asOf time.Time, depth Depth) (*scan, error) {
	sc := &scan{
		Snapshot: s, tests: tests, asOf: asOf, depth: depth, chains: make([]int, len(tests)),
		watchers: map[int64][]int{}, runs: map[int64]*storedRun{}, rosters: map[int64]scannedRoster{}, before: map[int64]bool{},
	}
	if err := sc.readAll(ctx); err != nil {
		return nil, fmt.Errorf("read the history: %w", err)
	}
	return sc, nil
}

func (sc *scan) readAll(ctx context.Context) (err error) {
	if sc.defaultBranch, err = sc.DefaultBranch(ctx); err != nil {
		return err
	}
	if sc.start, err = sc.windowStart(ctx, sc.asOf, sc.defaultBranch); err != nil {
		return err
	}
	if sc.others, err = sc.otherNames(ctx, sc.tests); err != nil {
		return err
	}
	for i, test := range sc.tests {
		for _, name := range sc.names(test) {
			sc.watchers[name.id] = append(sc.watchers[name.id], i)
		}
		if !test.RunError {
			continue
		}
		stopped, err := sc.within(ctx, test)
		if err != nil {
			return err
		}
		for _, other := range stopped {
			sc.watchers[other.id] = append(sc.watchers[other.id], i)
		}
	}

	sc.topics = rules.OwnQuotas(sc.defaultBranch, sc.topics...)
	parts, err := sc.parts(ctx)
	if err != nil {
		return err
	}
	const partsPerWorker = 3 // a worker may have to open a connection
	err = parallel.Each(len(parts), partsPerWorker, func(i int) error { return parts[i].read(ctx) })
	for _, part := range parts {
		sc.uploads = append(sc.uploads, part.taken...)
		maps.Copy(sc.before, part.before)
		for test, room := range part.rooms {
			sc.chains[test] += room.Taken()
		}
	}
	return err
}

// parts divides the scan among the envs that have had one of its tests. In each, a topic that it is seen from has room of its own.
func (sc *scan) parts(ctx context.Context) (parts []*envScan, err error) {
	var id int64
	var name string
	var packed []byte
	err = each(ctx, sc.store.db, `SELECT id, name, tests FROM envs WHERE project_id = $1`, []any{sc.id}, []any{&id, &name, &packed},
		func() error {
			had, err := unpackRoster(packed)
			hits := sc.findHits(had)
			if len(hits) == 0 {
				return err
			}
			rooms := slices.Repeat([]room{{full: true}}, len(sc.tests)) // there is none for a test that it never had
			for _, h := range hits {
				rooms[h.test].full = false
			}
			parts = append(parts, sc.newPart(id, name, nil, rooms))
			return err
		})
	if err != nil || len(parts) == 0 { // finding a topic's runs reads all of the project's
		return nil, err
	}
	envs := parts
	for _, topic := range sc.topics {
		var runs []int64
		err := each(ctx, sc.store.db, `SELECT id FROM runs WHERE project_id = $1 AND branch = $2`, []any{sc.id, topic}, []any{&id},
			func() error { runs = append(runs, id); return nil })
		if err != nil {
			return nil, err
		}
		for i := 0; runs != nil && i < len(envs); i++ {
			parts = append(parts, sc.newPart(envs[i].envID, envs[i].env, runs, slices.Clone(envs[i].rooms)))
		}
	}
	return parts, nil
}

func (sc *scan) newPart(envID int64, env string, topicRuns []int64, rooms []room) *envScan {
	return &envScan{scan: sc, envID: envID, env: env, topicRuns: topicRuns, rooms: rooms, tags: map[string]map[string]string{}, before: map[int64]bool{}}
}

// names returns a test, and then any other names that it has had.
func (sc *scan) names(test Test) []Test { return append([]Test{test}, sc.others[test.id]...) }

// findRunsAndRosters gives some uploads theirs, and reads those that are new to the scan.
func (sc *scan) findRunsAndRosters(ctx context.Context, uploads []*scannedUpload) error {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	var newRuns, newRosters []int64
	for _, u := range uploads {
		if _, ok := sc.runs[u.runID]; !ok {
			sc.runs[u.runID], newRuns = nil, append(newRuns, u.runID)
		}
		if _, ok := sc.rosters[u.rosterID]; !ok {
			sc.rosters[u.rosterID], newRosters = scannedRoster{}, append(newRosters, u.rosterID)
		}
	}

	var run storedRun
	err := eachIn(ctx, sc.store.db, `SELECT `+runColumns+` FROM runs WHERE project_id = $1 AND id IN`, newRuns, []any{sc.id}, run.columns(),
		func() error { sc.runs[run.id] = new(run); return nil })
	if err != nil {
		return err
	}
	var id int64
	var packed []byte
	err = eachIn(ctx, sc.store.db, `SELECT id, tests FROM rosters WHERE project_id = $1 AND id IN`, newRosters, []any{sc.id}, []any{&id, &packed},
		func() error {
			ids, err := unpackRoster(packed)
			roster := scannedRoster{hits: sc.findHits(ids)}
			if sc.depth == Details && len(roster.hits) > 0 {
				roster.ids = ids
			}
			sc.rosters[id] = roster
			return err
		})
	for _, u := range uploads {
		u.run, u.scannedRoster = sc.runs[u.runID], sc.rosters[u.rosterID]
	}
	return err
}

func (sc *scan) findHits(roster []int64) []hit {
	hits := map[int]hit{}
	for place, id := range roster {
		for _, test := range sc.watchers[id] {
			wanted := sc.tests[test].id
			held, ok := hits[test]
			switch {
			case id == wanted, (!ok || held.place < 0) && slices.ContainsFunc(sc.others[wanted], func(t Test) bool { return t.id == id }):
				hits[test] = hit{int32(test), int32(place), id}
			case !ok:
				hits[test] = hit{int32(test), -1, wanted}
			}
		}
	}
	return slices.SortedFunc(maps.Values(hits), func(a, b hit) int { return cmp.Compare(a.test, b.test) })
}
