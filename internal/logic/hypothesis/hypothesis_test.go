package hypothesis_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// causes returns a finding's causes, having put each to the checks that a model's face.
func causes(t *testing.T, f flake.Finding) string {
	t.Helper()
	var names []string
	for _, h := range hypothesis.FromRules(f) {
		names = append(names, h.Cause)
		h.Summary = ""
		reply, _ := json.Marshal(map[string]any{"hypotheses": []investigation.Hypothesis{h}})
		if checked := hypothesis.NewCase(f, true).Check(string(reply)); len(checked.Hypotheses) != 1 || len(checked.Rejections) > 0 {
			t.Errorf("%+v does not hold: %+v", h, checked.Rejections)
		}
	}
	return strings.Join(names, " ")
}

func TestCausesFromTheWordsOfAnError(t *testing.T) {
	for _, c := range []struct{ message, output, want string }{
		{"context deadline exceeded", "", "timeout"},
		{"dial tcp 127.0.0.1:5432: connection refused", "", "network"},
		{"ConnectionError: read timed out", "", "network timeout"},
		{"x_test.go:9: race detected during execution of test", "", "race"},
		{"UNIQUE constraint failed: users.email", "", "order"},
		{"OSError: [Errno 24] Too many open files", "", "resource"},
		{"assert 1720808292.5 < 1720808291.4\n + where 1720808292.5 = time()", "", "nondeterminism"},
		{"ModuleNotFoundError: No module named 'yaml'", "", "dependency"},
		{"Falsifying example: test_sum(x=0)", "", "randomness"},
		{"could not start", "Caused by: java.net.UnknownHostException: db", "network"},
		{"assert 1 == 2", "    fetch(url, timeout=5)", "nondeterminism"},
		{"assert 503 == 200", "", "nondeterminism"},
	} {
		f := flake.Finding{Verdict: flake.Flaky, Signature: signature.Of(signature.Texts{Message: c.message}).Text, Evidence: []flake.Evidence{
			{ID: "rate", Kind: flake.EvidenceRate},
			{ID: "failure", Kind: flake.EvidenceFailure, Text: c.message + "\n" + c.output},
		}}
		if got := causes(t, f); got != c.want {
			t.Errorf("%q: got %q, want %q", c.message, got, c.want)
		}
	}
}

func TestCausesFromTheShapeOfAHistory(t *testing.T) {
	onset := flake.Evidence{ID: "onset", Kind: flake.EvidenceOnset, Commit: "b"}
	for want, f := range map[string]flake.Finding{
		"code_change platform": {Verdict: flake.Regression, LastGoodCommit: "a", FirstBadCommit: "b", Evidence: []flake.Evidence{onset, {ID: "c", Kind: flake.EvidenceCorrelation, Factor: flake.ByEnv, Values: []string{"mac"}}}},
		"environment_change":   {Verdict: flake.EnvironmentBreak, Evidence: []flake.Evidence{onset}},
		"outage":               {Verdict: flake.Inconclusive, Evidence: []flake.Evidence{{ID: "o", Kind: flake.EvidenceOutage}}},
		"":                     {Verdict: flake.Stable},
	} {
		if got := causes(t, f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
