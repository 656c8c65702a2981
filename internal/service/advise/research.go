package advise

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Research makes one web search for the worst failure.
func (s *Service) Research(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return investigation.Stage{}, err
	}
	const nothing = "Nothing was searched for."
	stage := investigation.Stage{Name: investigation.StageResearch}
	if b := permit(a.org.AIPolicy, settings.SerpAPI, s.Searcher != nil, "SERPAPI_API_KEY"); b != (setback{}) {
		return s.skip(ctx, inv, stage, b, nothing)
	}
	query := searchQuery(a.worstFirst(), a.org.AIPolicy.SharesText(settings.SerpAPI))
	if query == "" {
		return s.skip(ctx, inv, stage, setback{investigation.NothingToDo, "No failure has a cause left to find"}, nothing)
	}

	turn, sources, err := s.awaitTurn(ctx, a.org, query)
	switch {
	case err != nil:
		return investigation.Stage{}, err
	case turn == store.SearchOverBudget:
		return s.skip(ctx, inv, stage, setback{investigation.BudgetExhausted, fmt.Sprintf("The org has used today's budget of %d searches", a.org.AIPolicy.DailySearches)}, nothing)
	case turn == store.SearchKept:
		stage = done(stage, "The same search was made in the last week, so its %s were used again, at no cost.", flake.Plural(len(sources), "source"))
	default:
		stage.Provider = settings.SerpAPI
		if err = inv.NoteCall(ctx, stage); err == nil {
			sources, err = s.search(ctx, a.org, query)
		}
		if b, err := setbackOf(err); err != nil {
			return investigation.Stage{}, err
		} else if b != (setback{}) {
			return s.skip(ctx, inv, stage, b, "There are no sources.")
		}
		stage = done(stage, "One search found %s.", flake.Plural(len(sources), "source"))
	}
	return s.save(ctx, inv, stage, store.Output{Query: query, Sources: sources})
}

func (a advising) worstFirst() []flake.Finding {
	return flake.BlockingFirst(a.Tests, flake.WorstFailures(a.Failures))
}

// awaitTurn waits while another investigation makes the same search.
func (s *Service) awaitTurn(ctx context.Context, org store.Org, query string) (store.SearchTurn, []investigation.Source, error) {
	for {
		turn, sources, err := org.BeginSearch(ctx, query, s.Now())
		if turn != store.SearchBusy || err != nil {
			return turn, sources, err
		}
		if err := provider.Pause(ctx, 250*time.Millisecond); err != nil {
			return turn, nil, err
		}
	}
}

func (s *Service) search(ctx context.Context, org store.Org, query string) ([]investigation.Source, error) {
	leased, release := context.WithTimeout(ctx, store.SearchLease-5*time.Second)
	defer release()
	sources, err := s.Searcher.Search(leased, query)
	// What has been paid for is kept, even if the investigation has just been cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err == nil {
		return sources, org.KeepSearch(ctx, query, sources)
	}
	failure, ok := errors.AsType[*provider.Error](err)
	refused := ok && slices.Contains([]string{investigation.ProviderHTTPError, investigation.BudgetExhausted, investigation.NotConfigured}, failure.Reason)
	if abandoning := org.AbandonSearch(ctx, query, !refused); abandoning != nil {
		return nil, abandoning
	}
	return nil, err
}

// notSearchable is a signature's masks, a test's parameters, and whatever a search
// engine would take for an operator.
var notSearchable = lazy.Compile(`<\w+>\S*|\[[^\]]*\]|[^\pL\pN_.-]`)

// searchQuery names the first finding that has a failure, and one more with its
// error; and gives that error, if it may.
func searchQuery(findings []flake.Finding, withError bool) string {
	findings = slices.DeleteFunc(findings, func(f flake.Finding) bool {
		return !hypothesis.Open(f)
	})
	if len(findings) == 0 {
		return ""
	}
	words := func(text string) []string {
		text = flake.Clip(strings.ReplaceAll(secret.Mask(text), secret.Masked, " "), 300)
		words := strings.Fields(notSearchable.ReplaceAllString(text, " "))
		for i, word := range words {
			words[i] = strings.Trim(word, ".-")
		}
		return slices.DeleteFunc(words, func(word string) bool { return word == "" })
	}
	const mostWords = 24
	worst := findings[0]
	query := words(worst.Name)
	if i := slices.IndexFunc(findings, func(f flake.Finding) bool {
		return f.Signature == worst.Signature && !slices.Equal(words(f.Name), query)
	}); i >= 0 {
		query = append(query, words(findings[i].Name)...)
	}
	query = query[:min(len(query), mostWords/2)]
	if withError {
		query = append(query, words(flake.FirstLine(worst.Signature))...)
	} else {
		query = append(query, "test", "failure")
	}
	return strings.Join(query[:min(len(query), mostWords)], " ")
}
