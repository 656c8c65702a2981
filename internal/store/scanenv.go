package store

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// envScan is the part of a scan that reads one env, for one topic or for all other branches. Several run at once.
type envScan struct {
	*scan
	envID     int64
	env       string
	topicRuns []int64                      // nil for all other branches
	rooms     []room                       // by test
	tags      map[string]map[string]string // parsed, by their JSON

	taken  []*scannedUpload
	before map[int64]bool // the tests that ran just before the wanted ones
}

// room counts the results that one test has in one env so far.
type room struct {
	rules.Quota
	runs    []int64 // taken among those that start at this instant
	instant int64
	full    bool
}

func (e *envScan) read(ctx context.Context) error {
	const pageSize = rules.WindowResults + 20 // one page usually does it
	before := &scannedUpload{startedAt: e.asOf.UnixMicro(), id: math.MaxInt64}
	for floor := e.floor(); floor < math.MaxInt64; floor = e.floor() {
		page, err := e.readPage(ctx, before, floor, pageSize)
		if err == nil {
			err = e.findRunsAndRosters(ctx, page)
		}
		for i := 0; err == nil && i < len(page); i++ {
			err = e.take(page[i])
		}
		if err != nil || len(page) < pageSize {
			return err
		}
		before = page[len(page)-1]
	}
	return nil
}

// floor is the id below which no upload has a test that is still wanted.
func (e *envScan) floor() int64 {
	floor := int64(math.MaxInt64)
	for i, test := range e.tests {
		switch {
		case e.rooms[i].full:
		case test.RunError || len(e.others[test.id]) > 0:
			return 0
		default:
			floor = min(floor, test.firstUpload)
		}
	}
	return floor
}

func (e *envScan) readPage(ctx context.Context, before *scannedUpload, floor int64, limit int) (page []*scannedUpload, err error) {
	u := scannedUpload{env: e.env}
	var tags string
	details := "NULL"
	if e.depth == Details {
		details = "details"
	}
	where := `env_id = $2`
	if e.topicRuns != nil {
		where = `env_id + 0 = $2 AND run_id IN ` + idList(e.topicRuns)
	}
	err = each(ctx, e.store.db, `
		SELECT id, run_id, roster_id, started_at, attempt, rerun, job, shard, imported AND NOT exact, tags, outcomes, `+details+` FROM uploads
		WHERE project_id = $1 AND `+where+` AND started_at BETWEEN $3 AND $4 AND (started_at < $4 OR id < $5)
		AND id + 0 BETWEEN $6 AND $7 ORDER BY started_at DESC, id DESC LIMIT $8`,
		[]any{e.id, e.envID, e.start.UnixMicro(), before.startedAt, before.id, floor, e.Through, limit},
		[]any{&u.id, &u.runID, &u.rosterID, &u.startedAt, &u.attempt, &u.rerun, &u.job, &u.shard, &u.imported, &tags, &u.outcomes, &u.details},
		func() error {
			upload := u
			page = append(page, &upload)
			if upload.tags = e.tags[tags]; upload.tags != nil || tags == "" {
				return nil
			}
			err := json.Unmarshal([]byte(tags), &upload.tags)
			e.tags[tags] = upload.tags
			return err
		})
	return page, err
}

// take adds an upload's outcomes to the tests that have room for them.
func (e *envScan) take(upload *scannedUpload) error {
	run := upload.run
	if len(upload.hits) == 0 || run == nil /* retention has just taken it */ || run.excluded && run.id != e.judged || e.topicRuns == nil && slices.Contains(e.topics, run.Branch) {
		return nil
	}
	outcomes, err := unpack(upload.outcomes)
	if err != nil {
		return err
	}
	onTrunk, taken := run.Topic(e.defaultBranch) == "", false
	upload.outcomes = make([]byte, len(upload.hits))
	for i, h := range upload.hits {
		switch {
		case int(h.place) >= len(outcomes):
			return errDamaged
		case h.place < 0 && upload.rerun > 0: // a rerun is not built as every step of its job was
		case !e.rooms[h.test].admit(upload, onTrunk):
		case h.place < 0:
			upload.outcomes[i], taken = byte(flake.Passed), true
		default:
			upload.outcomes[i], taken = outcomes[h.place], true
		}
	}
	if !taken {
		return nil
	}
	if e.taken = append(e.taken, upload); e.depth != Details {
		return nil
	}
	return e.readDetails(upload)
}

// admit reports whether the window has room for an upload's result. A run is
// taken whole or not at all, so no chain is cut.
func (r *room) admit(upload *scannedUpload, onTrunk bool) bool {
	if upload.startedAt != r.instant {
		r.full, r.instant, r.runs = r.Full(), upload.startedAt, r.runs[:0]
	}
	if slices.Contains(r.runs, upload.runID) {
		return true
	}
	if !r.Take(onTrunk) {
		return false
	}
	r.runs = append(r.runs, upload.runID)
	return true
}
