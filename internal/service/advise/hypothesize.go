package advise

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Hypothesize proposes causes for each test: by rules, and for the worst few by a model.
func (s *Service) Hypothesize(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return investigation.Stage{}, err
	}
	stage, out, err := s.findCauses(ctx, a.worstFirst(), &asking{org: inv.Snapshot.Org, note: inv.NoteCall})
	if err != nil {
		return investigation.Stage{}, err
	}
	return s.save(ctx, inv, stage, out)
}

// asking is on whose behalf a model may be asked.
type asking struct {
	org string
	// note, if set, is told before the first call.
	note func(context.Context, investigation.Stage) error
}

// findCauses is the stage without its storage, as Explain needs it too. Findings
// are worst first. If ask is nil, no model is.
func (s *Service) findCauses(ctx context.Context, findings []flake.Finding, ask *asking) (investigation.Stage, store.Output, error) {
	stage := investigation.Stage{Name: investigation.StageHypothesize}
	if !slices.ContainsFunc(findings, func(f flake.Finding) bool { return len(f.Evidence) > 0 }) {
		return setback{investigation.NothingToDo, "There is no failure to explain"}.end(stage, investigation.StageSkipped, "No cause was looked for."), store.Output{}, nil
	}
	var out store.Output
	b, err := s.askModel(ctx, ask, findings, &stage, &out)
	if err != nil {
		return investigation.Stage{}, store.Output{}, err
	}

	held, fromModel := len(out.Hypotheses), tallyCauses(out.Hypotheses)
	for _, f := range findings {
		for _, h := range hypothesis.FromRules(f) {
			if !slices.ContainsFunc(out.Hypotheses[:held], func(other investigation.Hypothesis) bool { return other.Test == h.Test && other.Cause == h.Cause }) {
				out.Hypotheses = append(out.Hypotheses, h)
			}
		}
	}
	rejected := ""
	if len(out.Rejections) > 0 {
		rejected = fmt.Sprintf(" Checking it gave %s.", flake.Plural(len(out.Rejections), "rejection"))
	}
	switch {
	case held > 0 && b.reason != "":
		return done(stage, "The model proposed %s that held: %s.%s Then %s.", flake.Plural(held, "cause"), fromModel, rejected, b.why), out, nil
	case held > 0:
		return done(stage, "The model proposed %s that held: %s.%s", flake.Plural(held, "cause"), fromModel, rejected), out, nil
	case len(out.Hypotheses) == 0:
		return b.end(stage, investigation.StageFallback, "No rule recognised a cause."), out, nil
	default:
		return b.end(stage, investigation.StageFallback, "Causes from rules: %s.", tallyCauses(out.Hypotheses)), out, nil
	}
}

// askModel adds what holds of the model's answers to out, and says why that is
// nothing, or why it stopped early.
func (s *Service) askModel(ctx context.Context, ask *asking, findings []flake.Finding, stage *investigation.Stage, out *store.Output) (setback, error) {
	if s.Model == nil {
		return setback{investigation.NotConfigured, "No model is configured"}, nil
	}
	if ask == nil {
		return setback{investigation.NotAsked, "No model was asked"}, nil
	}
	policy, err := s.policy(ctx, ask.org)
	if err != nil {
		return setback{}, err
	}
	name, model := s.Model.Name()
	if b := permit(policy, name, true, ""); b != (setback{}) {
		return b, nil
	}
	open := openFindings(findings)
	if len(open) == 0 {
		return setback{investigation.SettledByRules, "No model is asked about a stable test or an outage"}, nil
	}

	stage.Provider, stage.Prompt = name+"/"+model, hypothesis.PromptVersion
	if ask.note != nil {
		if err := ask.note(ctx, *stage); err != nil {
			return setback{}, err
		}
	}
	withText := policy.SharesText(name)
	permitted := permittedModel{s.Model, func() error { return s.stillPermits(ctx, ask.org, name, withText) }}
	bounded, cancel := context.WithTimeout(ctx, StageTimeout)
	defer cancel()
	for _, f := range open {
		replies, err := hypothesis.NewCase(f, withText).Ask(bounded, permitted)
		for _, reply := range replies {
			out.Hypotheses, out.Rejections = append(out.Hypotheses, reply.Hypotheses...), append(out.Rejections, reply.Rejections...)
		}
		if err != nil {
			return setbackOf(err)
		}
	}
	switch {
	case len(out.Hypotheses) > 0:
		return setback{}, nil
	case len(out.Rejections) > 0:
		return setback{investigation.InvalidHypothesis, fmt.Sprintf("Nothing that the model proposed held (%s)", flake.Plural(len(out.Rejections), "rejection"))}, nil
	default:
		return setback{investigation.NoHypothesis, "The model found no cause in the evidence"}, nil
	}
}

// permittedModel checks the policy before each prompt.
type permittedModel struct {
	hypothesis.Model
	check func() error
}

func (m permittedModel) Ask(ctx context.Context, prompt investigation.Prompt) (string, error) {
	if err := m.check(); err != nil {
		return "", err
	}
	return m.Model.Ask(ctx, prompt)
}

// openFindings picks those that are worth a model's time: the first few, and one
// for each error.
func openFindings(findings []flake.Finding) (open []flake.Finding) {
	const most = 3
	for _, f := range findings {
		asked := slices.ContainsFunc(open, func(other flake.Finding) bool { return other.Signature == f.Signature })
		if len(open) < most && !asked && hypothesis.Open(f) {
			open = append(open, f)
		}
	}
	return open
}

// tallyCauses counts hypotheses by cause, commonest first.
func tallyCauses(hypotheses []investigation.Hypothesis) string {
	counts := map[string]int{}
	for _, h := range hypotheses {
		counts[h.Cause]++
	}
	return flake.Tally(slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }), counts)
}

// AddCauses looks for an explanation's causes as an investigation does: by rules, and if asked to, by a model.
func (s *Service) AddCauses(ctx context.Context, org string, e *views.Explanation, withModel bool) error {
	var ask *asking
	if withModel {
		ask = &asking{org: org}
	}
	stage, out, err := s.findCauses(ctx, []flake.Finding{e.Finding}, ask)
	e.Hypothesize, e.Causes = stage, append([]investigation.Hypothesis{}, out.Hypotheses...)
	if e.Rejections = append(e.Rejections, out.Rejections...); stage.Status == investigation.StageDone {
		e.Mode = investigation.ByModel
	}
	return err
}
