package store

import (
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// Conditions on an earlier run, with a branch as $8.
const (
	onBranch      = `(r.branch = $8 OR r.branch = '' AND $8 = $9) AND r.pull_request = ''`
	onOwnBranch   = `r.branch = $8 AND r.pull_request = $10`
	onOtherTopics = `r.branch NOT IN ('', $8, $9) AND r.branch NOT LIKE '%:%'` // a colon marks a fork's
)

// earlier returns the uploads before the run in an upload's env and component, newest run first, and whether the limit may have left some out.
func (r *RosterReader) earlier(ctx context.Context, like Upload, where, branch string, limit int, sameJob bool) (uploads []Upload, more bool) {
	if r.err != nil {
		return nil, false
	}
	// PostgreSQL needs a type for each argument, even one that a condition leaves unused. The CASE spares a visit to the large rows of other branches' uploads.
	uploads, r.err = r.uploads(ctx, `
		u.env_id = $3 AND u.started_at BETWEEN $4 AND $5 AND u.run_id <> $6 AND NOT r.dirty AND NOT r.excluded AND u.component = $7
		AND CAST($8 AS TEXT) || CAST($9 AS TEXT) || CAST($10 AS TEXT) IS NOT NULL
		AND CASE WHEN `+where+` THEN u.rerun = 0 AND (NOT $11 OR u.job = $12 AND u.shard = $13) AND u.extent <> $14 ELSE FALSE END
		ORDER BY u.started_at DESC, u.run_id DESC, u.id DESC LIMIT $15`,
		like.env, r.run.StartedAt.Add(-rules.ShortestWindow).UnixMicro(), r.run.StartedAt.UnixMicro(), r.run.id, like.Component,
		branch, r.defaultBranch, r.run.PullRequest, sameJob, like.Name, like.Shard, flake.Subset, limit)
	more = len(uploads) == limit
	if oldest := len(uploads) - 1; more && uploads[0].run.id != uploads[oldest].run.id { // that run may have more
		cut := uploads[oldest].run.id
		uploads = slices.DeleteFunc(uploads, func(u Upload) bool { return u.run.id == cut })
	}
	return uploads, more
}

// counterparts picks from an earlier run's uploads those that did the same work as some of this run's.
type counterparts func(earlier []Upload) []Upload

// past reads the earlier runs on each kind of branch.
func (r *RosterReader) past(ctx context.Context, like Upload, sameJob bool, pick counterparts) (p rules.Past) {
	const uploadsOfJob, uploadsOfEnv = 500, 3000
	limit := uploadsOfEnv
	if sameJob {
		limit = uploadsOfJob
	}
	readUpTo := func(where, branch string, limit int) (runs []rules.PastRun, isAll bool) {
		uploads, more := r.earlier(ctx, like, where, branch, limit, sameJob)
		const likelyNeeded = 50
		r.countFailures(ctx, slices.DeleteFunc(slices.Clone(uploads[:min(len(uploads), likelyNeeded)]), func(u Upload) bool { return u.Extent.Passed() })...)
		whole := 0
		for len(uploads) > 0 && whole < rules.WholeRuns {
			n := 1
			for n < len(uploads) && uploads[n].run.id == uploads[0].run.id {
				n++
			}
			if picked := pick(uploads[:n:n]); len(picked) > 0 {
				run := rules.PastRun{Branch: picked[0].run.Branch, Whole: r.wereWhole(ctx, picked)}
				if run.Whole {
					whole++
				}
				if run.Whole || len(runs) < rules.UsualRuns {
					run.Tests = r.union(ctx, picked)
					for _, u := range picked {
						run.Uploads, run.Reduced, r.read[u.ID] = append(run.Uploads, u.ID), run.Reduced || u.Extent == flake.Reduced, u
					}
					runs = append(runs, run)
				}
			}
			uploads = uploads[n:]
		}
		return runs, !more || whole == rules.WholeRuns
	}
	read := func(where, branch string, limit int) []rules.PastRun {
		runs, isAll := readUpTo(where, branch, limit/10) // which is nearly always enough
		if !isAll {
			runs, _ = readUpTo(where, branch, limit)
		}
		return runs
	}
	if r.run.TargetBranch != "" {
		p.Base = read(onBranch, r.run.TargetBranch, limit)
	}
	if len(p.Base) == 0 {
		p.Base = read(onBranch, r.defaultBranch, limit)
	}
	if r.run.Topic(r.defaultBranch) != "" {
		p.Own, p.Others = read(onOwnBranch, r.run.Branch, limit), read(onOtherTopics, r.run.Branch, limit/5)
	}
	return p
}

// wereWhole reports whether each job among some uploads of one run was green at once, or was let pass by its gate.
// A later attempt that is green without the gate's word may have run only what had failed.
func (r *RosterReader) wereWhole(ctx context.Context, uploads []Upload) bool {
	return !slices.ContainsFunc(uploads, func(u Upload) bool {
		return !u.Extent.Passed() && (u.CutShort != "" || r.Failed(ctx, u) > 0) && !slices.ContainsFunc(uploads, func(later Upload) bool {
			return later.AnyAttempt() == u.AnyAttempt() && later.Attempt > u.Attempt &&
				(later.Extent.Passed() || later.CutShort == "" && r.Failed(ctx, later) == 0 && len(r.Roster(ctx, later)) >= len(r.Roster(ctx, u)))
		})
	})
}

// CompletenessOfJob compares one upload with its job's earlier runs. All are the run's uploads. A job may
// send several reports one by one, so an upload's counterparts are those that share a test with it.
// Until a job has a past, other jobs' uploads stand in: it may have had another name.
func (r *RosterReader) CompletenessOfJob(ctx context.Context, u Upload, all []Upload) flake.Completeness {
	own, shares := r.Roster(ctx, u), map[int64]bool{}
	sharing := func(earlier []Upload) []Upload {
		return slices.DeleteFunc(slices.Clone(earlier), func(e Upload) bool {
			if _, ok := shares[e.roster]; !ok {
				shares[e.roster] = own.Overlaps(r.Roster(ctx, e))
			}
			return !shares[e.roster]
		})
	}
	past := r.past(ctx, u, true, func(earlier []Upload) []Upload {
		if shared := sharing(earlier); len(shared) > 0 || slices.ContainsFunc(earlier, func(e Upload) bool { return e.Attempt == earlier[0].Attempt && e.ID != earlier[0].ID }) {
			return shared
		}
		return earlier // the job's only report
	})
	if len(past.Base)+len(past.Own) == 0 {
		past = r.past(ctx, u, false, func(earlier []Upload) []Upload {
			shared := slices.DeleteFunc(sharing(earlier), func(e Upload) bool { return e.Shard != u.Shard })
			return slices.DeleteFunc(slices.Clone(shared), func(e Upload) bool { return e.Name != shared[0].Name })
		})
	}
	return r.compare(ctx, past, []Upload{u}, all)
}

// CompletenessOfEnv compares a run's standing uploads in one env and component with those of the same jobs in
// earlier runs, however the tests were dealt among them.
func (r *RosterReader) CompletenessOfEnv(ctx context.Context, standing, all []Upload) flake.Completeness {
	names, jobs := map[string]bool{}, map[flake.Job]bool{}
	for _, u := range standing {
		names[u.Name], jobs[u.AnyAttempt()] = true, true
	}
	withJobs := func(fewest int) counterparts {
		return func(earlier []Upload) []Upload {
			earlier = slices.DeleteFunc(slices.Clone(earlier), func(e Upload) bool { return !names[e.Name] })
			then := map[flake.Job]bool{}
			for _, e := range earlier {
				then[e.AnyAttempt()] = true
			}
			if len(then) < fewest { // it may still be under way
				return nil
			}
			return earlier
		}
	}
	past := r.past(ctx, standing[0], false, withJobs(len(jobs)))
	if len(past.Latest()) == 0 && len(jobs) > 1 { // a job or a shard is new
		past = r.past(ctx, standing[0], false, withJobs(1))
	}
	if len(past.Base)+len(past.Own) == 0 && len(standing) == 1 {
		return r.CompletenessOfJob(ctx, standing[0], all)
	}
	return r.compare(ctx, past, standing, all)
}

// newlySkipped returns the tests that a run with a failure has only skipped, and that
// passed in each of the latest whole runs. Some runners write so what they never reached.
func (r *RosterReader) newlySkipped(ctx context.Context, past rules.Past, uploads, inEnv []Upload) rules.Roster {
	latest := past.Latest()
	if len(latest) == 0 || !slices.ContainsFunc(uploads, func(u Upload) bool { return r.Failed(ctx, u) > 0 }) {
		return nil
	}
	skipped := r.withOutcome(ctx, func(o flake.Outcome) bool { return o == flake.Skipped }, uploads...)
	if len(skipped) > 0 {
		skipped = skipped.Without(r.withOutcome(ctx, func(o flake.Outcome) bool { return o != flake.Skipped }, inEnv...))
	}
	for i := 0; i < len(latest) && len(skipped) > 0; i++ {
		var then []Upload
		for _, id := range latest[i].Uploads {
			then = append(then, r.read[id])
		}
		skipped = skipped.Without(skipped.Without(r.withOutcome(ctx, flake.Outcome.IsPass, then...)))
	}
	return skipped
}

func (r *RosterReader) compare(ctx context.Context, past rules.Past, uploads, all []Upload) flake.Completeness {
	c := flake.Completeness{Job: uploads[0].Job, Unsure: map[string]bool{}, Skipped: map[string]bool{}}
	// A test may have moved to another shard, or have run in an earlier attempt.
	inEnv := slices.DeleteFunc(slices.Clone(all), func(u Upload) bool { return u.env != uploads[0].env })
	skipped := r.newlySkipped(ctx, past, uploads, inEnv)
	present, selects := r.union(ctx, inEnv).Without(skipped), past.Selects()
	c.HasBase = len(past.Base) > 0 && !selects
	expected, settled := past.Expected()
	if len(expected.Without(present)) == 0 && !selects {
		return c
	}
	ran, wanted := r.union(ctx, uploads), expected
	if selects {
		wanted = past.Candidates()
	}
	tests := r.names(ctx, rules.Union(ran, wanted))
	if selects {
		settled = past.ExpectedBeside(ran, tests)
		expected = rules.Union(settled, past.Always())
	} else if r.run.Topic(r.defaultBranch) == "" {
		settled = expected
	}

	c.Expected = len(expected) / len(uploads)
	for _, id := range expected.Without(present) {
		if t := tests[id]; !t.RunError {
			c.Missing, c.Unsure[t.ID], c.Skipped[t.ID] = append(c.Missing, t), !settled.Has(id), skipped.Has(id)
		}
	}
	for _, id := range ran.Without(rules.Union(expected, wanted)) {
		c.Added = append(c.Added, tests[id])
	}
	slices.SortFunc(c.Missing, flake.Test.Compare)
	slices.SortFunc(c.Added, flake.Test.Compare)
	for _, u := range uploads {
		if c.Ran = append(c.Ran, r.inOrder(ctx, u, tests)); r.Failed(ctx, u) > 0 {
			c.Job = u.Job
		}
	}
	return c
}

func (r *RosterReader) names(ctx context.Context, ids rules.Roster) map[int64]flake.Test {
	names := make(map[int64]flake.Test, len(ids))
	if r.err == nil {
		var tests map[int64]Test
		tests, r.err = r.testsByID(ctx, ids)
		for id, t := range tests {
			names[id] = t.Test
		}
	}
	return names
}
