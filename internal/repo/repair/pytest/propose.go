package pytest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// changer is a test, with what it leaves behind. Scripts/case.py describes it.
type changer struct {
	Address        []string          `json:"address"`
	Changes        []json.RawMessage `json:"changes"`
	Files          []string          `json:"files"`
	TemporaryFiles []string          `json:"temporary_files"`
}

// Propose runs the other tests of a case once more, to see what they leave changed in the process.
func (r *Runner) Propose(ctx context.Context, c repair.Case) ([]repair.Proposal, error) {
	question := struct {
		Address     []string                     `json:"address"`
		Causes      []string                     `json:"causes"`
		Seeds       []int                        `json:"seeds"`
		Instants    []time.Time                  `json:"instants"`
		Culprits    []changer                    `json:"culprits"`
		Needs       []changer                    `json:"needs"`
		FileChanges map[string][]json.RawMessage `json:"file_changes"`
	}{address(c.Unit), append([]string{}, c.Causes...), c.Seeds, c.Instants, []changer{}, []changer{}, map[string][]json.RawMessage{}}
	for _, unit := range c.Needs {
		changes, err := r.watch(ctx, unit)
		if err != nil {
			return nil, err
		}
		question.Needs = append(question.Needs, changer{address(unit), changes, []string{}, []string{}})
	}
	for _, each := range c.Culprits {
		changes, err := r.watch(ctx, each.Unit)
		if file := address(each.Unit)[0]; err == nil && question.FileChanges[file] == nil {
			question.FileChanges[file], err = r.watchFile(ctx, file)
			if _, unrunnable := errors.AsType[*repair.Unrunnable](err); unrunnable { // the culprit's own are known
				question.FileChanges[file], err = changes, nil
			}
		}
		if err != nil {
			return nil, err
		}
		question.Culprits = append(question.Culprits, changer{address(each.Unit), changes, append([]string{}, each.Files...), append([]string{}, each.TemporaryFiles...)})
	}
	return ask[[]repair.Proposal](context.WithoutCancel(ctx), r, "patch", question)
}

// watchFile returns what any test of a file leaves changed.
func (r *Runner) watchFile(ctx context.Context, file string) ([]json.RawMessage, error) {
	units, _, err := r.list(ctx, argument(file))
	if err != nil {
		return nil, err
	}
	return r.watch(ctx, units...)
}

// watch returns what some tests of one file leave changed. That it could not tell is an error.
func (r *Runner) watch(ctx context.Context, units ...repair.Unit) ([]json.RawMessage, error) {
	p := plan{Watch: true, Files: []string{argument(address(units[0])[0])}}
	for _, unit := range units {
		p.Order = append(p.Order, unit.ID)
	}
	notes, printed, err := r.drive(ctx, p, 0)
	if err != nil {
		return nil, err
	}
	if notes = slices.DeleteFunc(notes, func(n note) bool { return n.Event != "left" }); len(notes) == 0 {
		return nil, repair.CannotRun("what "+units[0].ID+" leaves changed could not be seen: check that it ends when it runs alone", printed)
	}
	all := []json.RawMessage{}
	for _, n := range notes[:min(len(notes), len(units))] {
		var changes []json.RawMessage
		if err := json.Unmarshal([]byte(n.Output), &changes); err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, nil
}
