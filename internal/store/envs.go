package store

import (
	"context"
	"slices"
)

// storedEnv is an env, and every test that it has had. Those spare a scan the
// envs in which a test never ran.
type storedEnv struct {
	id      int64
	tests   []int64        // sorted
	rosters map[int64]bool // known to be among tests
	grown   bool           // since it was written
}

// env returns the stored env, adding it if it is new.
func (w *uploadWriter) env(ctx context.Context, name string) (*storedEnv, error) {
	if env := w.envsByName[name]; env != nil {
		return env, nil
	}
	env := &storedEnv{rosters: map[int64]bool{}}
	w.envsByName[name] = env
	var packed []byte
	ok, err := found(w.QueryRowContext(ctx, `SELECT id, tests FROM envs WHERE project_id = $1 AND name = $2`, w.project, name).Scan(&env.id, &packed))
	switch {
	case ok:
		env.tests, err = unpackRoster(packed)
	case err == nil:
		env.id, err = w.envs.append(ctx, name, packRoster(nil))
	}
	return env, err
}

// has notes that the env has had a roster's tests.
func (e *storedEnv) has(roster int64, tests []int64) {
	if e.rosters[roster] {
		return
	}
	e.rosters[roster] = true
	known := len(e.tests)
	e.tests = slices.Grow(e.tests, max(0, len(tests)-known)) // at least so many are new
	for _, id := range tests {
		if _, ok := slices.BinarySearch(e.tests[:known], id); !ok {
			e.tests, e.grown = append(e.tests, id), true
		}
	}
	slices.Sort(e.tests)
}

func (w *uploadWriter) flushEnvs(ctx context.Context) error {
	for _, env := range w.envsByName {
		if !env.grown {
			continue
		}
		if _, err := w.ExecContext(ctx, `UPDATE envs SET tests = $3 WHERE project_id = $1 AND id = $2`, w.project, env.id, packRoster(env.tests)); err != nil {
			return err
		}
		env.grown = false
	}
	return nil
}
