package eval

import (
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// HypothesesResult says how often a model's answers held.
type HypothesesResult struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Prompt   string `json:"prompt"`
	// Asked counts each case each time. Errors are those that the provider failed on,
	// which are in no rate.
	Asked  int `json:"asked"`
	Errors int `json:"errors"`

	// Of the cases that were answered: the share with a valid hypothesis in the first
	// reply; after any retry; and whose first valid cause is one that the case was written for.
	Valid           float64 `json:"valid_rate"`
	ValidAfterRetry float64 `json:"valid_after_retry_rate"`
	Expected        float64 `json:"expected_cause_rate"`
	// Of the hypotheses in all replies: the share rejected, and rejected for a number.
	Rejected       float64 `json:"rejected_rate"`
	InventedNumber float64 `json:"invented_number_rate"`
	// Of their claims, the share that cited nothing or were false.
	FalseClaims float64 `json:"false_claim_rate"`

	Rejections map[string]int `json:"rejections"` // by reason
	Cases      []CaseResult   `json:"cases"`
}

// CaseResult counts one case's answers.
type CaseResult struct {
	Name       string                    `json:"name"`
	Answered   int                       `json:"answered"`
	Valid      int                       `json:"valid"`
	Expected   int                       `json:"expected_cause"`
	Rejections []investigation.Rejection `json:"rejections,omitempty"`
}

// Hypotheses puts each bundled case to a model some times, as an investigation
// would. It gives up if the provider fails a few times in a row.
func Hypotheses(ctx context.Context, model hypothesis.Model, times int, progress func(done, total int)) (HypothesesResult, error) {
	const mostErrorsInARow = 3
	t := tally{HypothesesResult: HypothesesResult{Prompt: hypothesis.PromptVersion, Rejections: map[string]int{}}}
	t.Provider, t.Model = model.Name()
	failing := 0
	for _, c := range cases {
		result, shown := CaseResult{Name: c.name}, hypothesis.NewCase(c.finding(), true)
		for range times {
			replies, err := shown.Ask(ctx, model)
			t.Asked++
			progress(t.Asked, times*len(cases))
			if err == nil {
				failing = 0
				t.add(&result, replies, c.causes)
			} else if t.Errors, failing = t.Errors+1, failing+1; failing == mostErrorsInARow || ctx.Err() != nil {
				return HypothesesResult{}, err
			}
		}
		t.Cases = append(t.Cases, result)
	}
	return t.rates(), nil
}

type tally struct {
	HypothesesResult
	validFirst, proposed, accepted, claims int
}

func (t *tally) add(result *CaseResult, replies []hypothesis.Checked, expected []string) {
	result.Answered++
	for try, reply := range replies {
		t.proposed, t.claims = t.proposed+reply.Proposed, t.claims+reply.Claims
		t.accepted += reply.Held
		result.Rejections = append(result.Rejections, reply.Rejections...)
		for _, r := range reply.Rejections {
			t.Rejections[r.Reason]++
		}
		if len(reply.Hypotheses) == 0 {
			continue
		}
		if result.Valid++; try == 0 {
			t.validFirst++
		}
		if slices.Contains(expected, reply.Hypotheses[0].Cause) {
			result.Expected++
		}
	}
}

func (t *tally) rates() HypothesesResult {
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	var valid, expected int
	for _, c := range t.Cases {
		valid, expected = valid+c.Valid, expected+c.Expected
	}
	answered := t.Asked - t.Errors
	t.Valid, t.ValidAfterRetry, t.Expected = share(t.validFirst, answered), share(valid, answered), share(expected, answered)
	t.Rejected, t.InventedNumber = share(t.proposed-t.accepted, t.proposed), share(t.Rejections[hypothesis.InventedNumber], t.proposed)
	t.FalseClaims = share(t.Rejections[hypothesis.FalseClaim]+t.Rejections[hypothesis.MissingEvidence], t.claims)
	return t.HypothesesResult
}
