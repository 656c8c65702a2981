package activities

import (
	"encoding/json"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Index is what a workflow is listed with, and found by.
type Index struct {
	// Subject and Answer go in its memo.
	Subject string `json:"subject"`
	Answer  string `json:"answer"`
	// Searchable means that the namespace has the optional search attributes, for the answer and these.
	Searchable bool     `json:"searchable"`
	Branch     string   `json:"branch,omitempty"`
	Decisions  []string `json:"decisions,omitempty"`
	// Tests has ids, and then names, as far as an attribute has room.
	Tests []string `json:"tests,omitempty"`
}

// index lists the excused tests first, as nothing else tells of them.
func (a *Investigation) index(inv investigation.Investigation, branch string) *Index {
	index := &Index{Subject: inv.String(), Answer: brief.Summary(inv), Searchable: a.Searchable, Branch: branch}
	if inv.Run == "" && len(inv.Tests) > 0 {
		index.Subject = "test " + flake.Clip(inv.Tests[0].String(), 200)
	}
	failures := inv.Failures
	for _, answer := range inv.Answers {
		failures = slices.Concat(failures, answer.Failures)
	}
	var excused, others []flake.Test
	for _, f := range failures {
		if index.Decisions = append(index.Decisions, string(f.Decision), f.Reason); f.Decision == flake.Excused {
			excused = append(excused, f.Test)
		}
	}
	for _, f := range inv.Tests {
		others = append(others, f.Test)
	}
	slices.Sort(index.Decisions)
	index.Decisions, index.Tests = slices.Compact(index.Decisions), keywords(slices.Concat(excused, others))
	return index
}

func keywords(tests []flake.Test) (words []string) {
	room := 1900 // of Temporal's 2 KB
	for _, wordOf := range []func(flake.Test) string{func(t flake.Test) string { return t.ID }, flake.Test.String, func(t flake.Test) string { return t.Name }} {
		for _, test := range tests {
			quoted, _ := json.Marshal(wordOf(test)) // a string cannot fail
			if word := wordOf(test); word != "" && len(quoted) < min(room, 250) && !slices.Contains(words, word) {
				words, room = append(words, word), room-len(quoted)-1
			}
		}
	}
	return words
}
