package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

// pastUpload is an earlier upload of a job.
type pastUpload struct {
	id, roster int64
	green      bool
}

// pastUploads returns the job's newest uploads that meet a condition, whose arguments start at $4.
func (p Project) pastUploads(ctx context.Context, of flake.Origin, limit int, condition string, args ...any) (past []pastUpload, err error) {
	const searched = 20_000 // uploads of any job
	var u pastUpload
	err = each(ctx, p.store.db, fmt.Sprint(`
		SELECT u.id, u.roster_id, NOT EXISTS (SELECT 1 FROM attempts a WHERE a.project_id = $1 AND a.upload_id = u.id) FROM uploads u
		WHERE u.project_id = $1 AND u.id > `, greatestID("uploads"), ` - `, searched, ` AND u.job = $2 AND u.component = $3 AND u.rerun = 0 AND `, condition, `
		ORDER BY u.id DESC LIMIT `, limit),
		append([]any{p.id, of.Job, of.Component}, args...), []any{&u.id, &u.roster, &u.green}, func() error { past = append(past, u); return nil })
	return past, err
}

// Sighted is a test that is stored.
type Sighted struct {
	id int64
	// Renamed means that its history goes on under another name.
	Renamed bool
}

// Sighted returns those of some tests that are stored, by their ids.
func (p Project) Sighted(ctx context.Context, tests []flake.Test) (map[string]Sighted, error) {
	hashes := make([]int64, len(tests))
	for i, t := range tests {
		hashes[i] = int64(flake.TestHash(t.Component, t.Suite, t.Name))
	}
	stored := map[string]Sighted{}
	var s Sighted
	var names flake.Test
	return stored, eachIn(ctx, p.store.db, `
		SELECT id, component, suite, name, EXISTS (SELECT 1 FROM aliases a WHERE a.project_id = $1 AND a.old_test_id = t.id) FROM tests t WHERE project_id = $1 AND hash IN`,
		hashes, []any{p.id}, []any{&s.id, &names.Component, &names.Suite, &names.Name, &s.Renamed},
		func() error { stored[flake.NewTest(names.Component, names.Suite, names.Name).ID] = s; return nil })
}

// SeenOnlyLastTime returns the tests that the job's previous upload had and no earlier one, in the order in which they ran.
func (s Snapshot) SeenOnlyLastTime(ctx context.Context, of flake.Origin) ([]flake.Test, error) {
	past, err := s.pastUploads(ctx, of, 1, `u.shard = $4 AND u.env_id + 0 = (SELECT id FROM envs WHERE project_id = $1 AND name = $5)`, of.Shard, of.Env)
	if err != nil || len(past) == 0 {
		return nil, err
	}
	roster, err := readRoster(ctx, s.store.db, s.id, past[0].roster)
	if err != nil {
		return nil, err
	}
	var packed []byte
	if err := s.store.db.QueryRowContext(ctx, `SELECT details FROM uploads WHERE project_id = $1 AND id = $2`, s.id, past[0].id).Scan(&packed); err != nil {
		return nil, err
	}
	d, err := unpackDetails(packed, len(roster))
	if err != nil {
		return nil, err
	}
	position := map[int64]int32{}
	for i, id := range roster {
		position[id] = d.positions[i]
	}
	tests, err := s.tests(ctx, `first_upload_id = $3`, past[0].id)
	slices.SortFunc(tests, func(a, b Test) int { return cmp.Compare(position[a.id], position[b.id]) })
	var names []flake.Test
	for _, t := range tests {
		if _, ran := position[t.id]; ran {
			names = append(names, t.Test)
		}
	}
	return names, err
}

// LastPasses finds, for each of some tests, the job's newest upload in which it passed at once:
// a green one, if there is any. It also reports whether the job has sent reports before this run.
func (p Project) LastPasses(ctx context.Context, of flake.Origin, tests []flake.Test) (byUpload map[int64][]flake.Test, hasRun bool, err error) {
	const recent = 500
	past, err := p.pastUploads(ctx, of, recent, `EXISTS (SELECT 1 FROM reports r WHERE r.project_id = $1 AND r.upload_id = u.id)
		AND u.run_id + 0 NOT IN (SELECT id FROM runs WHERE project_id = $1 AND name = $4)`, of.Run.ID)
	if err != nil {
		return nil, false, err
	}
	stored, err := p.Sighted(ctx, tests)
	wanted := map[int64]flake.Test{}
	for _, t := range tests {
		if s, ok := stored[t.ID]; ok {
			wanted[s.id] = t
		}
	}
	green, red := slices.Clone(past), slices.Clone(past)
	green, red = slices.DeleteFunc(green, func(u pastUpload) bool { return !u.green }), slices.DeleteFunc(red, func(u pastUpload) bool { return u.green })
	byUpload = map[int64][]flake.Test{}
	lacking := map[int64]bool{} // rosters with none of the tests
	for _, u := range append(green, red...) {
		if err != nil || len(wanted) == 0 || lacking[u.roster] {
			continue
		}
		lacking[u.roster] = true
		err = p.eachOutcome(ctx, u, func(test int64, outcome flake.Outcome) {
			if t, ok := wanted[test]; ok && outcome == flake.Passed {
				byUpload[u.id] = append(byUpload[u.id], t)
				delete(wanted, test)
			} else if ok {
				lacking[u.roster] = false
			}
		})
	}
	return byUpload, len(past) > 0, err
}

func (p Project) eachOutcome(ctx context.Context, u pastUpload, visit func(test int64, outcome flake.Outcome)) error {
	roster, err := readRoster(ctx, p.store.db, p.id, u.roster)
	if err != nil {
		return err
	}
	var packed []byte
	if err := p.store.db.QueryRowContext(ctx, `SELECT outcomes FROM uploads WHERE project_id = $1 AND id = $2`, p.id, u.id).Scan(&packed); err != nil {
		return err
	}
	outcomes, err := unpack(packed)
	if err != nil || len(outcomes) != len(roster) {
		return errDamaged
	}
	for i, test := range roster {
		visit(test, flake.Outcome(outcomes[i]))
	}
	return nil
}

// ReadAgain reads the reports that are kept of an upload, as this version would.
func (p Project) ReadAgain(ctx context.Context, upload int64) (flake.Upload, error) {
	return p.store.readAgain(ctx, p.store.db, p.id, upload)
}

func (s *Store) readAgain(ctx context.Context, q querier, project, upload int64) (flake.Upload, error) {
	var batch formats.Batch
	var name, text string
	err := each(ctx, q, `SELECT name, body FROM reports WHERE project_id = $1 AND upload_id = $2 ORDER BY position`,
		[]any{project, upload}, []any{&name, s.keys.text(&text)}, func() error { return batch.Read(name, strings.NewReader(text)) })
	if flake.Permanent(err) { // a report that no longer reads tells nothing
		return flake.Upload{}, nil
	} else if err != nil {
		return flake.Upload{}, err
	}
	u, _ := batch.Upload(flake.Origin{})
	return u, nil
}
