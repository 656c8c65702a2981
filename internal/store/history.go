package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// EachUpload calls fn with every upload that counts as evidence, in the order in which
// they came. Its results have their tests' current names.
func (s Snapshot) EachUpload(ctx context.Context, fn func(flake.Upload) error) error {
	return s.eachUpload(ctx, "TRUE", func(u packedUpload) error { return fn(u.Upload) })
}

// eachUpload is EachUpload for those that meet a condition on u.
func (s Snapshot) eachUpload(ctx context.Context, condition string, fn func(packedUpload) error) error {
	names, err := s.readNames(ctx)
	if err != nil {
		return err
	}
	for after := int64(0); ; {
		uploads, err := s.packedUploads(ctx, condition, after)
		if err != nil || len(uploads) == 0 {
			return err
		}
		for _, u := range uploads {
			if err := s.unpackUpload(ctx, &u, names); err != nil {
				return fmt.Errorf("read upload %d: %w", u.id, err)
			}
			if err := fn(u); err != nil {
				return err
			}
			after = u.id
		}
	}
}

// testNames has every test by its id.
type testNames struct {
	tests   map[int64]flake.Test
	renamed aliases
}

func (s Snapshot) readNames(ctx context.Context) (testNames, error) {
	tests, err := s.Tests(ctx)
	if err != nil {
		return testNames{}, err
	}
	names := testNames{tests: make(map[int64]flake.Test, len(tests))}
	for _, t := range tests {
		names.tests[t.id] = t.Test
	}
	names.renamed, err = readAliases(ctx, s.store.db, s.id)
	return names, err
}

// current gives a roster's tests their current ids, where one upload could hold the test under that name.
func (n testNames) current(roster []int64) []int64 {
	current, taken := slices.Clone(roster), map[int64]bool{}
	for i := 0; len(n.renamed) > 0 && i < len(roster); i++ {
		taken[roster[i]] = true
	}
	for i, id := range roster {
		if now := n.renamed.current(id); now != id && !taken[now] && n.tests[now].Name != "" && n.tests[now].Component == n.tests[id].Component {
			current[i], taken[now] = now, true
		}
	}
	return current
}

type packedUpload struct {
	flake.Upload
	id                                      int64
	digest, tags, roster, outcomes, details []byte
	// tests has the id of each result's test, once it is unpacked.
	tests []int64
}

func (s Snapshot) packedUploads(ctx context.Context, condition string, after int64) (all []packedUpload, err error) {
	var u packedUpload
	err = each(ctx, s.store.db, `
		SELECT u.id, r.name, r.commit_id, r.head_commit, r.branch, r.pull_request, r.target_branch, r.author, r.started_at, u.attempt, u.job, u.shard, e.name, u.component,
		u.rerun, u.cut_short, u.extent, u.exact OR NOT u.imported, u.digest, u.tags, o.tests, u.outcomes, u.details
		FROM uploads u CROSS JOIN runs r CROSS JOIN envs e CROSS JOIN rosters o
		WHERE u.project_id = $1 AND u.id > $2 AND u.id <= $3 AND r.project_id = $1 AND r.id = u.run_id AND NOT r.dirty AND NOT r.excluded
		AND e.project_id = $1 AND e.id = u.env_id AND o.project_id = $1 AND o.id = u.roster_id AND `+condition+` ORDER BY u.id LIMIT 100`,
		[]any{s.id, after, s.Through},
		[]any{
			&u.id, &u.Run.ID, &u.Run.Commit, &u.Run.HeadCommit, &u.Run.Branch, &u.Run.PullRequest, &u.Run.TargetBranch, &u.Run.Author, (*instant)(&u.Run.StartedAt),
			&u.Attempt, &u.Job, &u.Shard, &u.Env, &u.Component,
			&u.Rerun, &u.CutShort, &u.Extent, &u.Exact, &u.digest, &u.tags, &u.roster, &u.outcomes, &u.details,
		},
		func() error { all = append(all, u); return nil })
	return all, err
}

func (s Snapshot) unpackUpload(ctx context.Context, u *packedUpload, names testNames) error {
	if copy(u.Digest[:], u.digest); len(u.tags) > 0 {
		if err := json.Unmarshal(u.tags, &u.Tags); err != nil {
			return err
		}
	}
	roster, err := unpackRoster(u.roster)
	if err != nil {
		return err
	}
	d, err := unpackDetails(u.details, len(roster))
	if err != nil {
		return err
	}
	outcomes, err := unpack(u.outcomes)
	if err != nil || len(outcomes) != len(roster) {
		return errDamaged
	}
	failures, err := s.failuresOf(ctx, u.id)
	reasons := d.skipReasons()
	u.tests = names.current(roster)
	for i, id := range roster {
		r, test := failures[id], names.tests[u.tests[i]]
		r.Suite, r.Name, r.Outcome, r.Duration, r.Position = test.Suite, test.Name, flake.Outcome(outcomes[i]), d.durations[i], d.positions[i]
		if r.Attempts == nil && i < len(reasons) && reasons[i] != "" {
			r.Attempts = []flake.Attempt{{Outcome: r.Outcome, Duration: r.Duration, Message: reasons[i]}}
		}
		u.Results = append(u.Results, r)
	}
	return err
}

// failuresOf returns the attempts and run errors of an upload's results, by test.
func (s Snapshot) failuresOf(ctx context.Context, upload int64) (map[int64]flake.Result, error) {
	results := map[int64]flake.Result{}
	var test, micros int64
	var outcome, runError, message, output []byte
	var parted bool
	return results, each(ctx, s.store.db, `
		SELECT a.test_id, a.outcome, a.run_error, COALESCE(a.duration, -1), f.message, f.output, COALESCE(f.parted, TRUE) FROM attempts a
		LEFT JOIN failure_texts f ON f.project_id = a.project_id AND f.id = a.text_id WHERE a.project_id = $1 AND a.upload_id = $2 ORDER BY a.position`,
		[]any{s.id, upload}, []any{&test, &outcome, &runError, &micros, &message, &output, &parted},
		func() error {
			r, a := results[test], flake.Attempt{Duration: max(time.Duration(micros)*time.Microsecond, flake.NoDuration)}
			err := errors.Join(a.Outcome.UnmarshalText(outcome), r.RunError.UnmarshalText(runError))
			if message != nil {
				err = errors.Join(err, s.store.keys.text(&a.Message).Scan(message), s.store.keys.text(&a.Output).Scan(output))
			}
			a.Output = marked(a.Output, parted)
			r.Attempts = append(r.Attempts, a)
			results[test] = r
			return err
		})
}
