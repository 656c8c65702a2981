package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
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
	only          string // the topic that is being read, or nothing for all other branches

	// watchers says which of the tests care about a test id. A run error has no
	// passes of its own, so it also watches the tests that it would have stopped.
	watchers map[int64][]int
	others   map[int64][]Test  // the other names of a renamed test
	rosters  map[int64][]int64 // by id, kept only for details
	before   map[int64]bool    // the tests that ran just before the wanted ones
	hits     map[int64][]hit   // by roster id
	runs     map[int64]*storedRun
	tags     map[string]map[string]string // parsed, by their JSON
	uploads  []*scannedUpload             // those with a result in the window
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
	// These are as they are stored, until the upload is taken. Then outcomes has one for each of its
	// roster's hits, or 0 where the window has no room, and details is what readDetails gave.
	outcomes, details []byte
	jobDuration       time.Duration
}

// room counts the results that one test has in one env so far.
type room struct {
	rules.Quota
	runs    []int64 // taken among those that start at this instant
	instant int64
	full    bool
}

func (s Snapshot) scan(ctx context.Context, tests []Test, asOf time.Time, depth Depth) (*scan, error) {
	sc := &scan{
		Snapshot: s, tests: tests, asOf: asOf, depth: depth, rosters: map[int64][]int64{}, before: map[int64]bool{},
		watchers: map[int64][]int{}, hits: map[int64][]hit{}, runs: map[int64]*storedRun{}, tags: map[string]map[string]string{},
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
	if sc.start, err = sc.WindowStart(ctx, sc.asOf); err != nil {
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

	names, rooms := map[int64]string{}, map[int64][]room{} // by env
	var id int64
	var name string
	var packed []byte
	err = each(ctx, sc.store.db, `SELECT id, name, tests FROM envs WHERE project_id = $1`, []any{sc.id}, []any{&id, &name, &packed},
		func() error {
			had, err := unpackRoster(packed)
			names[id], rooms[id] = name, slices.Repeat([]room{{full: true}}, len(sc.tests)) // there is none for a test that it never had
			for _, h := range sc.findHits(had) {
				rooms[id][h.test].full = false
			}
			return err
		})
	if err != nil {
		return err
	}
	sc.topics = rules.OwnQuotas(sc.defaultBranch, sc.topics...)
	for id, name := range names {
		for _, sc.only = range slices.Concat(sc.topics, []string{""}) { // each such topic has room of its own
			if err := sc.readEnv(ctx, id, name, slices.Clone(rooms[id])); err != nil {
				return err
			}
		}
	}
	return nil
}

// names returns a test, and then any other names that it has had.
func (sc *scan) names(test Test) []Test { return append([]Test{test}, sc.others[test.id]...) }

func (sc *scan) readEnv(ctx context.Context, env int64, name string, rooms []room) error {
	const pageSize = rules.WindowResults + 20 // one page usually does it
	before := &scannedUpload{startedAt: sc.asOf.UnixMicro(), id: math.MaxInt64}
	for {
		floor := int64(math.MaxInt64) // no upload below it has a test that is still wanted
		for i, test := range sc.tests {
			if (test.RunError || len(sc.others[test.id]) > 0) && !rooms[i].full {
				floor = 0
			} else if !rooms[i].full {
				floor = min(floor, test.firstUpload)
			}
		}
		if floor == math.MaxInt64 {
			return nil
		}
		page, err := sc.readPage(ctx, env, before, floor, pageSize)
		if err != nil {
			return err
		}
		for _, upload := range page {
			upload.env = name
			if err := sc.take(upload, rooms); err != nil {
				return err
			}
		}
		if len(page) < pageSize {
			return nil
		}
		before = page[len(page)-1]
	}
}

// readPage reads uploads, with the runs and rosters that are new to the scan.
func (sc *scan) readPage(ctx context.Context, env int64, before *scannedUpload, floor int64, limit int) ([]*scannedUpload, error) {
	var page []*scannedUpload
	var newRuns, newRosters []int64
	var u scannedUpload
	var tags string
	details := "NULL"
	if sc.depth == Details {
		details = "details"
	}
	where := `env_id = $2 AND $9 = ''`
	if sc.only != "" {
		where = `env_id + 0 = $2 AND run_id IN (SELECT id FROM runs WHERE project_id = $1 AND branch = $9)`
	}
	err := each(ctx, sc.store.db, `
		SELECT id, run_id, roster_id, started_at, attempt, rerun, job, shard, imported AND NOT exact, tags, outcomes, `+details+` FROM uploads
		WHERE project_id = $1 AND `+where+` AND started_at BETWEEN $3 AND $4 AND (started_at < $4 OR id < $5)
		AND id + 0 BETWEEN $6 AND $7 ORDER BY started_at DESC, id DESC LIMIT $8`,
		[]any{sc.id, env, sc.start.UnixMicro(), before.startedAt, before.id, floor, sc.Through, limit, sc.only},
		[]any{&u.id, &u.runID, &u.rosterID, &u.startedAt, &u.attempt, &u.rerun, &u.job, &u.shard, &u.imported, &tags, &u.outcomes, &u.details},
		func() error {
			if _, ok := sc.runs[u.runID]; !ok {
				sc.runs[u.runID], newRuns = nil, append(newRuns, u.runID)
			}
			if _, ok := sc.hits[u.rosterID]; !ok {
				sc.hits[u.rosterID], newRosters = nil, append(newRosters, u.rosterID)
			}
			upload := u
			page = append(page, &upload)
			if upload.tags = sc.tags[tags]; upload.tags != nil || tags == "" {
				return nil
			}
			err := json.Unmarshal([]byte(tags), &upload.tags)
			sc.tags[tags] = upload.tags
			return err
		})
	if err != nil {
		return nil, err
	}

	var run storedRun
	err = eachIn(ctx, sc.store.db, `SELECT `+runColumns+` FROM runs WHERE project_id = $1 AND id IN`, newRuns, []any{sc.id}, run.columns(),
		func() error { sc.runs[run.id] = new(run); return nil })
	if err != nil {
		return nil, err
	}
	var roster int64
	var packed []byte
	return page, eachIn(ctx, sc.store.db, `SELECT id, tests FROM rosters WHERE project_id = $1 AND id IN`, newRosters, []any{sc.id}, []any{&roster, &packed},
		func() error {
			ids, err := unpackRoster(packed)
			if sc.hits[roster] = sc.findHits(ids); sc.depth == Details && len(sc.hits[roster]) > 0 {
				sc.rosters[roster] = ids
			}
			return err
		})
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
	return slices.Collect(maps.Values(hits))
}

// take adds an upload's outcomes to the tests that have room for them.
func (sc *scan) take(upload *scannedUpload, rooms []room) error {
	hits, run := sc.hits[upload.rosterID], sc.runs[upload.runID]
	if len(hits) == 0 || run == nil /* retention has just taken it */ || run.excluded && run.id != sc.judged || sc.only == "" && slices.Contains(sc.topics, run.Branch) {
		return nil
	}
	outcomes, err := unpack(upload.outcomes)
	if err != nil {
		return err
	}
	onTrunk, taken := run.Topic(sc.defaultBranch) == "", false
	upload.outcomes = make([]byte, len(hits))
	for i, h := range hits {
		switch {
		case int(h.place) >= len(outcomes):
			return errDamaged
		case h.place < 0 && upload.rerun > 0: // a rerun is not built as every step of its job was
		case !rooms[h.test].admit(upload, onTrunk):
		case h.place < 0:
			upload.outcomes[i], taken = byte(flake.Passed), true
		default:
			upload.outcomes[i], taken = outcomes[h.place], true
		}
	}
	if !taken {
		return nil
	}
	if sc.uploads = append(sc.uploads, upload); sc.depth != Details {
		return nil
	}
	return sc.readDetails(upload)
}

// admit reports whether the window has room for an upload's result. A run is
// taken whole or not at all, so no chain is cut.
func (r *room) admit(upload *scannedUpload, onTrunk bool) bool {
	if upload.startedAt != r.instant {
		r.full, r.instant, r.runs = r.Full(), upload.startedAt, r.runs[:0]
	}
	if !slices.Contains(r.runs, upload.runID) && r.Take(onTrunk) {
		r.runs = append(r.runs, upload.runID)
	}
	return slices.Contains(r.runs, upload.runID)
}
